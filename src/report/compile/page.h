#pragma once

#include <string>

#include "report/compile/summary.h"

namespace offramp {

// The pipeline stage by stage, the proof's verdict, and a box that runs a typed packet through the
// entries.
std::string compile_page(const Compilation& compilation, const Verdict& verdict);

}  // namespace offramp
