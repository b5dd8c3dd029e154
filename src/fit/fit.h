// The best layout of a model on a device. Every layout is exact; they differ in how trees are cut,
// how many sums run side by side, and how many bits a table looks up.

#pragma once

#include <cstddef>

#include "device/placement.h"
#include "map/map.h"

namespace offramp {

struct FitOptions {
  MapOptions map;
  size_t passes = 1;  // The most times that a packet may go through the pipeline.
  // Keep room for a second version of the entries, and for a later model to be larger.
  bool updates = true;
};

struct Fit {
  Pipeline pipeline;
  Placement placement;
};

// The layout with the fewest passes, then stages. If none fits, the nearest, with its shortfalls.
Fit fit(const Model& model, const Device& device, const FitOptions& options = {});

// The model in the program of `like`; see map_model_like.
Fit fit_like(const Model& model, const Pipeline& like, const Device& device,
             const FitOptions& options);

}  // namespace offramp
