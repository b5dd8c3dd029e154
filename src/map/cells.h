// A table for each class, cluster or hyperplane, keyed on all features at once.
//
// The features' bits are interleaved, most significant first, so a prefix of the key is a box of
// rows. Boxes are halved until the answer is the same throughout each. That is exact, but the boxes
// along a boundary multiply with every feature, so it suits few or narrow ones.

#pragma once

#include "map/map.h"

namespace offramp {

void plan_cells(Pipeline& pipeline, const Model& model, const MapOptions& options);

void fill_cells(Pipeline& pipeline, const Model& model, size_t max_entries);

}  // namespace offramp
