#pragma once

#include <string>

#include "support/files.h"

namespace offramp {

// bmv2's JSON for a P4 program, from p4c. Without p4c, a newer .json beside the program will do.
std::string compile_p4(const Path& program);

}  // namespace offramp
