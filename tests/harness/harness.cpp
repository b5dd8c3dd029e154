#include "harness/harness.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cstdlib>
#include <sstream>

namespace offramp {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "offramp-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error("cannot make {}", name);
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

Path Scratch::write(const Path& name, std::string_view content) const {
  write_file(path_ / name, content);
  return path_ / name;
}

Path source_path(const Path& relative) { return SOURCE_DIR / relative; }
Path build_path(const Path& relative) { return BUILD_DIR / relative; }
Path shared_path(const Path& relative) {
  return Path(SOURCE_DIR).parent_path() / "shared" / relative;
}

bool on_path(const std::string& program) {
  return run_program({"sh", "-c", "command -v \"$0\"", program}).status == 0;
}

Outcome run_program(const std::vector<std::string>& command, const Path& input) {
  const Scratch scratch;
  const Path out = scratch.write("out", "");
  const Path err = scratch.write("err", "");
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, err.c_str(), O_WRONLY, 0);

  std::vector<char*> words(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) words[i] = const_cast<char*>(command[i].c_str());
  pid_t child = 0;
  const int failed = posix_spawnp(&child, words[0], &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (failed != 0) throw Error("cannot run {}", command[0]);

  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out),
          read_file(err)};
}

Outcome run_offramp(std::vector<std::string> arguments, const Path& input) {
  arguments.insert(arguments.begin(), build_path("offramp"));
  return run_program(arguments, input);
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace offramp
