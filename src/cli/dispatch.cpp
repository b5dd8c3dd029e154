#include "cli/dispatch.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <new>

#include "cli/command.h"
#include "cli/overview.h"
#include "cli/terminal.h"
#include "support/error.h"
#include "support/files.h"
#include "support/suggest.h"

namespace offramp {
namespace {

const Overview& find_overview(std::string_view name) {
  std::vector<std::string> known;
  for (const Overview& command : command_overviews()) {
    if (command.name == name) return command;
    known.emplace_back(command.name);
  }
  throw Error("there is no command {} (see `offramp --help`){}", name, did_you_mean(name, known));
}

[[noreturn]] void hand_over(const Overview& command, std::span<char*> arguments) {
  const Path program = program_folder() / command.program;
  if (!is_built(command) || equivalent(program, "/proc/self/exe")) {
    throw Error("this build lacks `{}`; docs/install.md lists the libraries that it needs",
                command.name);
  }
  execv(program.c_str(), arguments.data());
  throw Error("{}: cannot run it: {}", program, std::strerror(errno));
}

Status run(std::span<char*> arguments) {
  const std::string_view name = arguments.size() > 1 ? arguments[1] : "";
  if (name == "--version") {
    print("offramp " OFFRAMP_VERSION "\n");
    return Status::kDone;
  }
  if (name == "--help" || name == "-h" || name == "help") {
    print(general_help());
    return Status::kDone;
  }
  if (name.empty()) throw Error("give a command\n\n{}", general_help());

  const Overview& command = find_overview(name);
  const Command::Declare declare = Command::find(name);
  if (declare == nullptr) hand_over(command, arguments);

  Flags flags(std::string(name), std::string(command.summary), std::string(command.example));
  const Action action = declare(flags);
  return flags.parse(arguments.subspan(2)) ? action() : Status::kDone;
}

}  // namespace

int dispatch(std::span<char*> arguments) {
  listen_on_terminal();
  Status status = Status::kBadInput;
  try {
    status = run(arguments);
  } catch (const Refusal& refusal) {
    print_error(refusal.what());
    status = Status::kNegative;
  } catch (const Error& error) {
    print_error(error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    print_error(fmt::format("{}: {}", error.path1(), error.code().message()));
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
  } catch (const std::exception& fault) {
    print_error(fmt::format("internal fault, please report it: {}", fault.what()));
  }
  return static_cast<int>(status);
}

}  // namespace offramp
