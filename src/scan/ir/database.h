// A build's compile_commands.json. Its commands are read, never run. Only the flags that change
// what the source means are kept, so GCC's own flags do no harm, and nothing can load a plugin or
// write a file.

#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "scan/ir/sources.h"

namespace offramp {

// The C and C++ files by their paths. Of a file listed twice, the first entry counts.
std::map<Path, SourceFile> read_database(const Path& file);

// The flags, with the folders that they name made absolute, and each joined to its flag.
std::vector<std::string> with_absolute_paths(std::span<const std::string> flags);

}  // namespace offramp
