// One input's keys, cut into atoms: runs in which neither the model nor the tables see a change.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/forest.h"
#include "pipeline/pipeline.h"

namespace offramp {

struct Axis {
  const Table* table = nullptr;    // The one that looks this input up, if any.
  uint64_t last = 0;               // The largest key.
  std::vector<uint64_t> firsts;    // Of each atom, ascending from 0.
  std::vector<const Entry*> hits;  // For each atom; null for a miss.
};

// The keys at which a test's answer may differ from that at the key before.
std::vector<uint64_t> edges_of(const Test& test, const Pipeline& pipeline);

// An axis for each input. Throws Unprovable unless each coder is keyed on one whole input.
std::vector<Axis> axes_of(const Forest& forest, const Pipeline& pipeline,
                          std::span<const Table* const> coders);

}  // namespace offramp
