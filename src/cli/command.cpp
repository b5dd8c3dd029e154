#include "cli/command.h"

#include <map>

namespace offramp {
namespace {

std::map<std::string_view, Command::Declare>& registered() {
  static std::map<std::string_view, Command::Declare> commands;
  return commands;
}

}  // namespace

Command::Command(std::string_view name, Declare declare) { registered()[name] = declare; }

Command::Declare Command::find(std::string_view name) {
  const auto found = registered().find(name);
  return found == registered().end() ? nullptr : found->second;
}

}  // namespace offramp
