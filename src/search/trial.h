#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "device/device.h"
#include "train/learners/recipe.h"

namespace offramp {

// What a model takes of a device, with room for updates, as `compile` would lay it out.
struct Footprint {
  size_t stages = 0;
  size_t entries = 0;
  size_t tcam_blocks = 0;
  size_t sram_blocks = 0;
  std::string shortfall;  // What ran out, as "14 stages, of 12". Empty if it fits.

  bool fits() const { return shortfall.empty(); }
};

Footprint footprint_of(const Model& model, const Device& device);

// A model that was tried.
struct Trial {
  Recipe recipe;
  std::vector<size_t> columns;  // Of the dataset.
  double accuracy = 0;
  Footprint footprint;
};

}  // namespace offramp
