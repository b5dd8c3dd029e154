// The manual page is each command's own help, set in roff.

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "cli/command.h"
#include "cli/overview.h"
#include "cli/terminal.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr std::string_view kHead = R"(.TH OFFRAMP 1
.SH NAME
offramp \- move packet processing off the host CPU
.SH SYNOPSIS
.B offramp
.I COMMAND
.RI [ ARGUMENTS ]
.SH DESCRIPTION
.B offramp
turns a trained classifier into match-action tables for a P4 switch or XDP, and proves that they
answer as the model does. It also finds the algorithms in a network function's source that a
SmartNIC can take over.
.SH COMMANDS
)";

constexpr std::string_view kTail = R"(.SH EXIT STATUS
0 done; 1 a negative verdict, as when entries differ or a model does not fit; 2 bad input or usage.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
.SH SEE ALSO
The pages under share/doc/offramp/docs.
)";

// A companion program may hold the command's flags, so this asks as a user would.
std::string help_of(const Overview& command) {
  setenv("OFFRAMP_PROGRAM", program_path(command.program).c_str(), 1);
  const std::string line = fmt::format("\"$OFFRAMP_PROGRAM\" {} --help", command.name);
  // NOLINTNEXTLINE(bugprone-command-processor): no word of the line is the user's
  const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(line.c_str(), "r"), pclose);
  if (!output) throw Error("cannot run {}", line);
  std::string roff;
  for (std::array<char, 512> text{};
       std::fgets(text.data(), text.size(), output.get()) != nullptr;) {
    roff += "\\&";
    for (const char letter : std::string_view(text.data())) {
      if (letter == '-' || letter == '\\') roff += '\\';
      roff += letter;
    }
  }
  return roff;
}

Status run() {
  std::string page(kHead);
  for (const Overview& command : kCommands) {
    if (is_built(command))
      page += fmt::format(".SS {}\n.nf\n{}.fi\n", command.name, help_of(command));
  }
  print(page.append(kTail));
  return Status::kDone;
}

const Command kManual("manual", [](Flags&) -> Action { return run; });

}  // namespace
}  // namespace offramp
