// What the readers of trees share: each describes its library's nodes, and gets a sound Forest.

#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "model/forest.h"
#include "support/hash_index.h"

namespace offramp {

inline double just_below(double x) { return std::nextafter(x, -HUGE_VAL); }

// The test that answers as `goes_left` does, NaN included, given every place just above which that
// may change its answer. A reader thus states its library's rule as the library does, and need not
// work out the cuts.
Test test_of(uint32_t feature, std::vector<double> candidates,
             const std::function<bool(double)>& goes_left);

// A split, with its children in the file's own numbering.
struct Split {
  Test test;
  size_t left = 0;
  size_t right = 0;
};

class ForestBuilder {
 public:
  // Gives the split that a node is. For a leaf it adds the leaf's values to the tree instead.
  using Describe = std::function<std::optional<Split>(size_t node, Tree& tree)>;

  // The tree below `root`, for add(). Nodes that the root does not reach are left out. Reaching
  // more than `splits` splits means a cycle.
  Tree grow(size_t root, size_t splits, const Describe& describe);

  // Adds a finished tree, whose splits refer to tests by index_of().
  void add(Tree tree);
  uint32_t index_of(Test test);

  const Forest& forest() const { return forest_; }
  Forest finish(std::vector<double> bias) &&;

 private:
  void check_size(const Tree& tree) const;

  Forest forest_;
  HashIndex tests_;
  size_t nodes_ = 0;
  size_t values_ = 0;
};

}  // namespace offramp
