// Entries for a function of one key.

#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "model/forest.h"
#include "pipeline/pipeline.h"

namespace offramp {

// The function has `value` from `first` up to the next run.
struct Run {
  uint64_t first = 0;
  uint32_t value = 0;
};

struct Cover {
  uint32_t otherwise = 0;  // The value where no pattern matches.
  std::vector<std::pair<Pattern, uint32_t>> entries;
};

// The first run starts at 0, and neighbours differ. An exact key has 16 bits at most.
Cover cover_runs(std::span<const Run> runs, const Key& key);

// Prefixes for a binary trie, whose left branches are zeros and whose leaves hold values.
Cover cover_trie(std::span<const Node> trie, int bits);

}  // namespace offramp
