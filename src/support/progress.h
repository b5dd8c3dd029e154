// How long work talks to its caller. The library prints nothing: it tells a listener, which the
// command line installs.

#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace offramp {

struct Listener {
  std::function<void(std::string_view message)> notice;
  std::function<void(std::string_view task, size_t done, size_t total)> progress;
};

void set_listener(Listener listener);

// Something that the user should know although the work goes on.
void notice(std::string_view message);

// `done` of `total` steps of a task are finished. Any thread may call it.
void progress(std::string_view task, size_t done, size_t total);

}  // namespace offramp
