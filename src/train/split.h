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

struct Sample {
  double weight;
  uint32_t class_number;
};

// The rows at a node.
struct Tally {
  std::vector<double> classes;  // The weight of each.
  double weight = 0;
  double squares = 0;
  size_t rows = 0;
};

struct Split {
  double purity = -1;  // Negative if there is no split.
  uint32_t feature = 0;
  float threshold = 0;
  bool missing_left = false;
  std::span<const Cell> right;  // The rows that go right.
};

// Replaces `best` if this feature has a purer split. `cells` are the node's part of `column`.
void improve_split(Split& best, uint32_t feature, const SortedColumn& column,
                   std::span<const Cell> cells, std::span<const Sample> samples, const Tally& node,
                   std::vector<double>& scratch);

}  // namespace offramp
