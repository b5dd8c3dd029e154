#include "support/progress.h"

#include <mutex>
#include <utility>

namespace offramp {
namespace {

std::mutex mutex;
Listener current;

}  // namespace

void set_listener(Listener listener) {
  const std::scoped_lock lock(mutex);
  current = std::move(listener);
}

void notice(std::string_view message) {
  const std::scoped_lock lock(mutex);
  if (current.notice) current.notice(message);
}

void progress(std::string_view task, size_t done, size_t total) {
  const std::scoped_lock lock(mutex);
  if (current.progress) current.progress(task, done, total);
}

}  // namespace offramp
