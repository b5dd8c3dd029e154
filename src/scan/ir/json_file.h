#pragma once

#include <llvm/Support/JSON.h>

#include "support/files.h"

namespace offramp {

// A file of up to 256 MB, nested up to 1,000 deep.
llvm::json::Value read_json(const Path& file);

}  // namespace offramp
