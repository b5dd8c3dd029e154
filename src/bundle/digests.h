// A bundle's record of what its files held when they were written.
//
// `verify` proves pipeline.json, commands.txt and runtime.json. The other files came from the same
// pipeline, so it is enough that none of them has changed since. Writing them again to compare
// would fail a bundle from an earlier offramp.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/files.h"

namespace offramp {

std::string digest_line(std::string_view file, std::string_view content);

// The first file in the folder's record that holds something else now. Files may be left out.
std::optional<std::string> first_changed_file(const Path& folder);

}  // namespace offramp
