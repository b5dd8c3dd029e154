// Writes a patch that has tested functions call an accelerator.
//
// A replacement goes at the top of a function's body and returns early. The signature and the
// original body stay, and the body still takes every input that the replacement does not.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "findings/finding.h"
#include "scan/ir/project.h"

namespace offramp {

struct Rewrite {
  std::string patch;                 // Empty if nothing is rewritten.
  Path root;                         // The folder in which the patch applies.
  std::vector<std::string> reasons;  // Why each finding is left as it is; empty if it is rewritten.
};

std::vector<std::string> rewrite_backends();

// Reads the findings' files, and changes none.
Rewrite rewrite(const Project& project, std::span<const Finding> findings,
                std::string_view backend);

}  // namespace offramp
