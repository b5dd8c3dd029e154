// A command is one file. It declares its flags, returns what to do once they are parsed, and
// registers itself:
//
//   Action declare(Flags& flags) {
//     auto options = std::make_shared<Options>();
//     flags.positional("DIR", options->bundle, "The bundle to check");
//     flags.flag("--json", options->json, "Print the summary as JSON");
//     return [options] { return run(*options); };
//   }
//   const Command kVerify("verify", declare);
//
// Its summary and example are in cli/overview.h.

#pragma once

#include <functional>
#include <string_view>

#include "cli/flags.h"

namespace offramp {

enum class Status { kDone = 0, kNegative = 1, kBadInput = 2 };

using Action = std::function<Status()>;

class Command {
 public:
  using Declare = Action (*)(Flags&);

  Command(std::string_view name, Declare declare);

  // Null if this program does not hold the command.
  static Declare find(std::string_view name);
};

}  // namespace offramp
