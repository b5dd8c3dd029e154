#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "findings/finding.h"
#include "scan/ir/project.h"

namespace offramp {

// Runs the candidates, or takes from the cache what running them showed before. They are in order
// of unit, and each has a fingerprint that changes with any code that it reaches.
void add_verdicts(const Project& project, std::span<Finding> candidates,
                  std::span<const uint64_t> fingerprints);

// Copies what only running a function can tell.
void copy_results(const Finding& from, Finding& to);

}  // namespace offramp
