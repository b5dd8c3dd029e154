// A dataset as the tree learner wants it: each feature's rows in the order of their values. Sorting
// once serves every node of every tree.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dataset/dataset.h"

namespace offramp {

struct Cell {
  float value;
  uint32_t row;
};

// Most packets lack most fields, so the rows that have the lowest value are not listed. They go
// left at every split.
struct SortedColumn {
  float lowest = 0;
  std::vector<Cell> cells;  // Ascending, with missing values last.
  // The values are themselves the only thresholds allowed. Otherwise one lies midway between two.
  bool has_fixed_thresholds = false;
};

using SortedColumns = std::vector<SortedColumn>;

enum class ShortFrames {
  kPadded,  // All count as the shortest on a link, so that no tree can tell them apart.
  kAsGiven,
};

SortedColumns sort_columns(const Dataset& data, ShortFrames short_frames);

// The order in which learners try the features: the default fields, then the rest by name. Ties and
// random draws thus fall alike however a table's columns are arranged.
std::vector<uint32_t> trial_order(std::span<const Feature> features);

// The column for trees that may split only at `thresholds`, which ascend.
SortedColumn with_thresholds(const SortedColumn& column, const std::vector<float>& thresholds);

}  // namespace offramp
