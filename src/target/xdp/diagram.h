// A lone tree as a few look-ups, with no row to AND.
//
// The rows of the first groups, ANDed, take few distinct values, so each gets a number: a state. A
// table gives the next state from a state and the next group's row, and the last gives the class.
// This is Gupta and McKeown's recursive flow classification.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "target/xdp/candidates.h"

namespace offramp {

struct Diagram {
  std::vector<RowGroup> groups;  // Two or more.
  // With n the number of the packet's row in the first group, each later group does
  // `n = cells[n * rows + row]`. That leaves the answer in n.
  std::vector<std::vector<uint32_t>> cells;
};

// `answers` has one for each entry of the tree, and the last is for a miss. Nothing if the cells
// would be too many to work out at once or to stay in a cache.
std::optional<Diagram> diagram_of(std::vector<RowGroup> groups, std::span<const uint32_t> answers);

}  // namespace offramp
