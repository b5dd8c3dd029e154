#pragma once

#include <vector>

#include "pipeline/pipeline.h"

namespace offramp {

// The variables that a step reads and writes. One that it adds to is both.
struct Uses {
  std::vector<VariableId> reads;
  std::vector<VariableId> writes;
};

Uses uses_of(const Pipeline& pipeline, const Step& step);

// The variables whose values one pass leaves for a later one.
std::vector<VariableId> carried_between_passes(const Pipeline& pipeline);

}  // namespace offramp
