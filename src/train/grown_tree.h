// A tree as it grew, the most useful split first. Every start of it is a smaller tree, the very one
// that a lower limit would have given, so one growth offers all sizes.

#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "dataset/dataset.h"

namespace offramp {

struct TreeSize {
  size_t depth = 500;  // Well within what a model file may have.
  size_t leaves = std::numeric_limits<uint32_t>::max();
};

struct GrownNode {
  uint32_t feature = 0;
  float threshold = 0;  // Values up to it go left.
  bool missing_left = false;
  uint32_t left = 0;  // The right child follows it. 0 in a leaf.
  double gain = 0;    // The impurity that the split removes.
};

struct GrownTree {
  size_t classes = 0;
  std::vector<GrownNode> nodes;  // A tree of n leaves is the first 2n - 1.
  std::vector<float> shares;     // For each node, that of each class.

  size_t leaves() const { return (nodes.size() + 1) / 2; }
  std::span<const float> shares_at(size_t node) const { return {&shares[node * classes], classes}; }
};

// The model that averages the trees' class shares, with each tree cut back to `size`.
Model to_model(const Dataset& data, std::span<const GrownTree> trees, TreeSize size = {});

// The accuracy of the tree with 1 leaf, with 2 leaves, and so on.
std::vector<double> accuracy_by_leaves(const GrownTree& tree, const Dataset& data,
                                       const Weights& weights);

}  // namespace offramp
