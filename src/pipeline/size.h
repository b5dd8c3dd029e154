#pragma once

#include <cstddef>

#include "pipeline/pipeline.h"

namespace offramp {

// Of one version of the model's own entries. The starting values are no table and no entry.
struct Size {
  size_t tables = 0;
  size_t entries = 0;
  size_t ternary_bits = 0;  // Entries times key width, over the tables that need a TCAM.
  int widest_key = 0;
};

Size size_of(const Pipeline& pipeline);

bool is_exact(const Table& table);

}  // namespace offramp
