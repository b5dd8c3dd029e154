#pragma once

#include <span>
#include <string>
#include <vector>

#include "findings/finding.h"

namespace offramp {

struct RewriteReport {
  std::span<const Finding> findings;
  std::span<const std::string> reasons;  // Why each is left as it is; empty if it is rewritten.
  Path root;
  std::string_view patch;
};

// A line for each function that is left as it is, and a count. Without the patch.
std::vector<std::string> rewrite_lines(const RewriteReport& report);

std::string rewrite_json(const RewriteReport& report);

}  // namespace offramp
