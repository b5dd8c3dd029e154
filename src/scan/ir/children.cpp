#include "scan/ir/children.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "support/error.h"
#include "support/parallel.h"
#include "support/progress.h"

namespace offramp {
namespace {

constexpr rlimit kMemory = {rlim_t{4} << 30, rlim_t{4} << 30};
constexpr rlimit kNoCoreFile = {0, 0};
constexpr unsigned kSeconds = 300;

[[noreturn]] void be_child(const std::function<void(size_t)>& work, size_t index) {
  setrlimit(RLIMIT_DATA, &kMemory);
  setrlimit(RLIMIT_CORE, &kNoCoreFile);
  alarm(kSeconds);
  // Some pragmas make Clang print, which must not end up in a report.
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  try {
    work(index);
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

void for_each_in_child(std::string_view task, size_t count,
                       const std::function<void(size_t)>& work) {
  const size_t cores = core_count();
  for (size_t started = 0, done = 0; done < count;) {
    if (started < count && started - done < cores) {
      const pid_t child = fork();
      if (child < 0) throw Error("cannot start a process: {}", std::strerror(errno));
      if (child == 0) be_child(work, started);
      ++started;
    } else {
      wait(nullptr);
      progress(task, ++done, count);
    }
  }
}

}  // namespace offramp
