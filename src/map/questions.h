// A tree's tests, restated on the keys that tables see.

#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

#include "model/forest.h"
#include "pipeline/pipeline.h"

namespace offramp {

// The answer is no at key 0, and changes at each flip. Tests that differ only between two keys, or
// only in which side is left, are one question.
struct Question {
  uint32_t input = 0;
  std::vector<uint64_t> flips;

  bool answer(uint64_t key) const {
    return (std::ranges::upper_bound(flips, key) - flips.begin()) % 2 == 1;
  }
  auto operator<=>(const Question&) const = default;
};

struct RestatedTest {
  Question question;
  bool no_goes_left = true;
};

RestatedTest restate(const Test& test, const Pipeline& pipeline);

}  // namespace offramp
