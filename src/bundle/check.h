#pragma once

#include <string>
#include <vector>

#include "support/files.h"
#include "verify/verify.h"

namespace offramp {

struct BundleVerdict {
  Verdict verdict;
  std::vector<std::string> files;  // Those that were proven, or the one that was not.
  size_t entries = 0;
};

// Proves each of a bundle's files of entries against its model.onnx, as a switch would load it, and
// checks that the other files are still those that were written with them.
BundleVerdict verify_bundle(const Path& folder);

}  // namespace offramp
