// Grows classification trees (CART), alone or as a random forest.

#pragma once

#include <cstddef>
#include <vector>

#include "train/grown_tree.h"
#include "train/sorted_columns.h"

namespace offramp {

// `weights` are whole numbers.
GrownTree grow_tree(const Dataset& data, const SortedColumns& columns, const Weights& weights,
                    TreeSize size);

// Each tree sees a bootstrap sample of the packets, and at each node a few of the features. The
// first trees of a larger forest are the smaller forest.
std::vector<GrownTree> grow_forest(const Dataset& data, const SortedColumns& columns,
                                   const Weights& weights, TreeSize size, size_t trees);

}  // namespace offramp
