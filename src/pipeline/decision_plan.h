// What picking the class costs on a chip that compares by subtracting and matching sign bits. The
// placer counts by this plan, and the P4 writer follows it.

#pragma once

#include <cstddef>

#include "pipeline/pipeline.h"

namespace offramp {

struct DecisionPlan {
  // Subtract every pair of scores at once. Otherwise find the maximum in rounds and subtract that,
  // which takes more stages and fewer variables, and works on 32 bits at most.
  bool by_pairs = false;
  int action_stages = 0;   // Before the table of signs.
  size_t temporaries = 0;  // Each as wide as a score.
  size_t signs = 0;        // The table's key bits.
};

// The pipeline must end in Highest.
DecisionPlan plan_decision(const Pipeline& pipeline);

}  // namespace offramp
