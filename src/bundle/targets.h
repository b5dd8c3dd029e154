#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "target/p4/architecture.h"

namespace offramp {

struct Target {
  std::string_view name;
  std::optional<Architecture> architecture;  // None for XDP.
  bool has_profile = false;                  // A device of the same name gives its limits.
};

std::vector<std::string> target_names();

// Throws if there is none of that name.
const Target& find_target(std::string_view name);

}  // namespace offramp
