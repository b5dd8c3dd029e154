#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

#include "circuit/block.h"

namespace offramp {

using AnyBatch = std::variant<FieldBatch*, RealBatch*>;

// At most a block of rows, given one after another, as columns. If all values are whole numbers of
// 31 bits they become fields, which are quicker to classify. They last until the thread's next
// call.
AnyBatch to_columns(const uint32_t* values, size_t width, size_t rows);
AnyBatch to_columns(const float* values, size_t width, size_t rows);
AnyBatch to_columns(const double* values, size_t width, size_t rows);

// Likewise the first `width` columns of a block as fields, or null if they cannot be.
const FieldBatch* as_fields(Block<double> block, size_t width);

}  // namespace offramp
