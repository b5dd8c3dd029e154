// Tests and conversions of many floats or doubles at once.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "circuit/block.h"

namespace offramp {

template <typename Real>
bool all_finite(std::span<const Real> values);

// False unless all values are whole numbers that fit `bits`, which is at most 32. It also gives up
// on floats of more than 23 bits.
template <typename Real>
bool to_whole(std::span<const Real> values, int bits, uint32_t* wholes);

// The first `width` columns of a block as fields, or null if `to_whole` fails. They last until the
// thread's next call.
template <typename Real>
const FieldBatch* as_fields(Block<Real> block, size_t width);

// Likewise as doubles.
const RealBatch& as_doubles(Block<float> block, size_t width);

}  // namespace offramp
