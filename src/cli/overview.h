#pragma once

#include <span>
#include <string>
#include <string_view>

namespace offramp {

// What `offramp` knows of a command without loading the program that holds it.
struct Overview {
  std::string_view name;
  std::string_view program;
  std::string_view summary;
  std::string_view example;
};

std::span<const Overview> command_overviews();

// Whether this build has the program that holds the command.
bool is_built(const Overview& command);

// The text of `offramp --help`.
std::string general_help();

}  // namespace offramp
