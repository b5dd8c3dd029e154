#pragma once

#include <span>
#include <vector>

#include "scan/ir/project.h"
#include "scan/prove/verdict.h"

namespace offramp::proof {

// What running says of each finding, on all cores. The same findings give the same verdicts. Their
// protocols are left empty, as the functions that those name are gone by then.
std::vector<Verdict> examine(const Project& project, std::span<const Finding> findings);

}  // namespace offramp::proof
