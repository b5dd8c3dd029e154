#pragma once

#include <string>
#include <vector>

#include "scan/ir/sources.h"

namespace offramp {

// The words that Clang's driver gets for a file.
std::vector<std::string> clang_command_line(const SourceFile& source);

}  // namespace offramp
