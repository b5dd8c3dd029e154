#include "deploy/p4runtime/compiler.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "support/descriptor.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr char kCompiler[] = "p4c-bm2-ss";

// A file that vanishes with this process, however that ends.
struct MemoryFile {
  Descriptor handle{memfd_create(kCompiler, 0)};
  std::string path = fmt::format("/proc/self/fd/{}", handle.get());
};

}  // namespace

std::string compile_p4(const Path& program) {
  const MemoryFile output;
  const MemoryFile log;
  // p4c hands the program's name to a shell, so it is given one that needs no quotes.
  const MemoryFile source;
  dprintf(source.handle.get(), "%s", read_file(program).c_str());
  const char* command[] = {kCompiler, "-o", output.path.c_str(), source.path.c_str(), nullptr};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, log.handle.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, log.handle.get(), STDERR_FILENO);
  pid_t child = 0;
  const int failed =
      posix_spawnp(&child, kCompiler, &files, nullptr, const_cast<char**>(command), environ);
  posix_spawn_file_actions_destroy(&files);
  if (failed != 0) {
    const Path beside = Path(program).replace_extension("json");
    if (exists(beside) && last_write_time(beside) >= last_write_time(program)) {
      return read_file(beside);
    }
    throw Error("{}: {} is not on PATH; install p4c, or give its output with --device-config",
                program, kCompiler);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0) throw Error("{}: {} failed:\n{:.2000}", program, kCompiler, read_file(log.path));
  return read_file(output.path);
}

}  // namespace offramp
