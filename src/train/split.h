// The best place to cut one feature at one node, by Gini impurity.
//
// A side whose classes weigh w_1 ... w_k, and w in all, has the purity (w_1^2 + ... + w_k^2) / w.
// The best split has the highest sum over its two sides. Moving a row across changes one square on
// each side, so a pass over the sorted rows tries every threshold at a constant cost for each.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "train/sorted_columns.h"

namespace offramp {

// The weights at a node add up to less than 2^31, so that their squares are exact in 64 bits.
struct WeightedRow {
  uint32_t weight;
  uint32_t class_number;
};

// The rows at a node.
struct Tally {
  std::vector<int64_t> classes;  // The weight of each.
  int64_t weight = 0;
  int64_t squares = 0;
  size_t rows = 0;
};

struct BestSplit {
  double purity = -1;  // Negative if there is no split.
  uint32_t feature = 0;
  float threshold = 0;
  bool missing_left = false;
  std::span<const Cell> right;  // The rows that go right.
};

// Replaces `best` if this feature has a purer split. `cells` are the node's part of `column`.
void improve_split(BestSplit& best, uint32_t feature, const SortedColumn& column,
                   std::span<const Cell> cells, std::span<const WeightedRow> rows,
                   const Tally& node, std::vector<int64_t>& scratch);

}  // namespace offramp
