#pragma once

#include <cstddef>

#include "support/columns.h"

namespace offramp {

// At most a block of rows, given one after another, as columns. They last until the thread's next
// call.
template <typename Value>
Columns<Value>& to_columns(const Value* values, size_t width, size_t rows);

}  // namespace offramp
