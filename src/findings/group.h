// People think of "the AES", not of its twelve functions. A group is a core with its wrappers and
// parts.

#pragma once

#include <optional>
#include <vector>

#include "findings/finding.h"

namespace offramp {

struct Group {
  const Finding* core;
  std::vector<const Finding*> members;  // Without the core.
  std::optional<double> cpu_share;      // What taking it off the CPU would free.
};

// By class and then place; with a profile, the costliest first.
std::vector<Group> groups_of(const Scan& scan);

}  // namespace offramp
