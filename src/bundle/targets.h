#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/pipeline.h"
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

// Whether it has the fields and the passes that a pipeline needs.
bool can_run(const Target& target, const Pipeline& pipeline);

}  // namespace offramp
