// The scripts ask `offramp --help` and `offramp COMMAND --help` as the user types, so they never go
// out of date.

#include <memory>

#include "cli/command.h"
#include "cli/terminal.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr std::string_view kBash = R"sh(_offramp() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} choices=
  if ((COMP_CWORD == 1)); then
    choices=$("$1" --help | awk '/^  [a-z]/ {print $1}')
  elif [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -e '--[a-z][a-z0-9-]*')
  elif [[ $before == --* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
      awk -v flag="$before" '$1 == flag && $2 ~ /^[a-z].*\|/ {gsub(/\|/, " ", $2); print $2}')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _offramp offramp
)sh";

constexpr std::string_view kZsh = R"sh(#compdef offramp
if ((CURRENT == 2)); then
  compadd -- $($words[1] --help | awk '/^  [a-z]/ {print $1}')
elif [[ $PREFIX == -* ]]; then
  compadd -- $($words[1] $words[2] --help 2>/dev/null | grep -oE -e '--[a-z][a-z0-9-]*')
else
  _files
fi
)sh";

constexpr std::string_view kFish = R"sh(complete -c offramp -f -n __fish_use_subcommand \
  -a '(offramp --help | string replace -rf "^  ([a-z]+) +" "\$1\t")'
complete -c offramp -n 'string match -q -- "-*" (commandline -ct)' \
  -a '(offramp (commandline -opc)[2] --help 2>/dev/null | string match -ar -- "--[a-z][a-z0-9-]*")'
)sh";

std::string_view script_for(const std::string& shell) {
  if (shell == "bash") return kBash;
  if (shell == "zsh") return kZsh;
  if (shell == "fish") return kFish;
  throw Error("there is no completion for {}; there is for bash, zsh and fish", shell);
}

Action declare(Flags& flags) {
  auto shell = std::make_shared<std::string>();
  flags.positional("SHELL", *shell, "bash, zsh or fish");
  return [shell] {
    print(script_for(*shell));
    return Status::kDone;
  };
}

const Command kCompletion("completion", declare);

}  // namespace
}  // namespace offramp
