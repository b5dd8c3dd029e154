#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "circuit/block.h"
#include "model/model.h"

namespace offramp {

// A linear model in float, which has twice the lanes of double. It also bounds its own rounding, so
// it can tell the few rows on which double might choose another class.
struct LinearScreen {
  size_t features = 0;
  size_t scores = 0;
  // For each score, its bias and then its weights. A last such row has the largest sizes of those.
  std::vector<float> rows;
};

// Empty unless the model is linear, and its highest score wins.
std::optional<LinearScreen> make_screen(const Model& model);

// Gives each row its class, and returns the rows that are in doubt, which last until the thread's
// next call. `classes` has room for a full block.
template <typename Value>
std::span<const size_t> screen_block(const LinearScreen& screen, Block<Value> block,
                                     uint32_t* classes);

}  // namespace offramp
