#include "cli/dispatch.h"

#include <new>

#include "cli/command.h"
#include "cli/overview.h"
#include "cli/terminal.h"
#include "support/error.h"
#include "support/files.h"
#include "support/suggest.h"

namespace offramp {
namespace {

Status run(std::span<char*> arguments) {
  const std::string_view name = arguments.size() > 1 ? arguments[1] : "";
  const Overview* command = find_overview(name);
  if (command == nullptr) {
    std::vector<std::string> known;
    known.reserve(kCommands.size());
    for (const Overview& other : kCommands) known.emplace_back(other.name);
    throw Error("there is no command {} (see `offramp --help`){}", name, did_you_mean(name, known));
  }
  const Command::Declare declare = Command::find(name);
  if (declare == nullptr) {
    throw Error("this build lacks `{}`; docs/install.md lists the libraries that it needs", name);
  }

  Flags flags(command->name, command->summary, command->example);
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
