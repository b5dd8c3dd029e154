#pragma once

#include "findings/finding.h"

namespace offramp {

// Gives each finding its share of the CPU time, from the output of `perf report --stdio`.
void apply_profile(const Path& file, Scan& scan);

}  // namespace offramp
