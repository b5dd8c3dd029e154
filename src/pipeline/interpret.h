// The reference interpreter: slow and plain. It defines what a pipeline answers.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pipeline/pipeline.h"

namespace offramp {

struct Hit {
  const Table* table = nullptr;
  size_t entry = 0;
};

struct Trace {
  uint32_t result = 0;
  std::vector<Hit> hits;
  std::vector<Bits> values;  // Of each variable, at the end.
};

// `keys` holds a value for each input; see pipeline/inputs.h.
Trace interpret(const Pipeline& pipeline, std::span<const uint64_t> keys);

// A variable's bits as the number that they stand for.
Bits as_number(const Variable& variable, const Bits& value);

}  // namespace offramp
