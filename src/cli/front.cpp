// The program `offramp`. It loads no library, or only C's, so that it starts at once: it answers
// `--version` and `--help` itself, and hands the rest to the program that holds the command.

#include <unistd.h>

#include <cstdio>

#include "cli/overview.h"

namespace offramp {
namespace {

constexpr int kBadUsage = 2;

void print_help(FILE* stream) {
  std::fputs(
      "offramp moves packet processing off the host CPU.\n\n"
      "Usage: offramp COMMAND [ARGUMENTS]\n\nCommands:\n",
      stream);
  for (const Overview& command : kCommands) {
    std::fprintf(stream, "  %-12s%s%s\n", command.name, command.summary,
                 is_built(command) ? "" : " (not in this build)");
  }
  std::fputs(
      "\n`offramp COMMAND --help` gives a command's flags and an example.\n"
      "Exit status: 0 done; 1 a negative verdict; 2 bad input or usage.\n",
      stream);
}

// The core program explains a command that is unknown, or that this build lacks.
int hand_over(std::string_view name, char** arguments) {
  const Overview* command = find_overview(name);
  const auto path =
      program_path(command != nullptr && is_built(*command) ? command->program : kCoreProgram);
  execv(path.c_str(), arguments);
  std::fprintf(stderr, "offramp: error: %s: cannot run it: %m\n", path.c_str());
  return kBadUsage;
}

}  // namespace
}  // namespace offramp

int main(int argc, char** argv) try {
  if (argc < 2) {
    std::fputs("offramp: error: give a command\n\n", stderr);
    offramp::print_help(stderr);
    return offramp::kBadUsage;
  }
  const std::string_view name = argv[1];
  if (name == "--version") {
    std::puts("offramp " OFFRAMP_VERSION);
  } else if (name == "--help" || name == "-h" || name == "help") {
    offramp::print_help(stdout);
  } else {
    return offramp::hand_over(name, argv);
  }
  return std::fflush(stdout) == 0 ? 0 : offramp::kBadUsage;
} catch (const std::exception& error) {
  std::fprintf(stderr, "offramp: error: %s\n", error.what());
  return offramp::kBadUsage;
}
