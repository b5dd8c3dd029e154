// The line that `classify` prints for each row.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "classify/hybrid.h"

namespace offramp {

// Each row's label. A control character in one is spelt as \x0a, so that a row is always one line.
class LabelLines {
 public:
  explicit LabelLines(std::span<const std::string> labels);

  std::string operator()(std::span<const uint32_t> classes) const;

 private:
  size_t stride_ = 0;
  std::string padded_;  // Each line, at a multiple of the stride.
  std::vector<uint32_t> lengths_;
};

// Each row's label, a tab, and the reason for it.
std::string explained_lines(const Hybrid& hybrid, const Batch& batch, const Answers& answers);

}  // namespace offramp
