// The forms that are arithmetic on every feature: layers, polynomials, neighbours and kernels.

#pragma once

#include <cstdint>
#include <span>

#include "circuit/block.h"
#include "model/model.h"

namespace offramp {

// Whether the form is a polynomial with no squares.
bool is_linear(const Model& model);

// A model's scores; or, if its form is a forest, what its layers hand to that. The result lasts
// until the thread's next call.
const RealBatch& dense_outputs(const Model& model, Block<uint32_t> block);
const RealBatch& dense_outputs(const Model& model, Block<double> block);
std::span<const double> dense_outputs(const Model& model, std::span<const double> row);

}  // namespace offramp
