#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "circuit/block.h"
#include "model/model.h"

namespace offramp {

// A linear model in float, which has twice the lanes of double. It also bounds its own rounding, so
// it can tell the few rows on which double might choose another class.
struct LinearScreen {
  static constexpr uint32_t kInDoubt = UINT32_MAX;

  size_t features = 0;
  size_t scores = 0;
  // For each score, its bias and then its weights. A last such row has the largest sizes of those.
  std::vector<float> rows;
};

// Empty unless the model is linear, and its highest score wins.
std::optional<LinearScreen> make_screen(const Model& model);

// Gives each row its class, or `kInDoubt`, and returns how many are in doubt. `classes` has room
// for a full block.
size_t screen_block(const LinearScreen& screen, Block<uint32_t> block, uint32_t* classes);

}  // namespace offramp
