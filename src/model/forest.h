// Trees whose leaves are added up: a lone tree, a random forest, any boosted model, an isolation
// forest.

#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace offramp {

// A question about one feature. Going up from minus infinity the answer starts as "left" and flips
// just above each cut. So {5} is x <= 5, and {-inf, 5.5, 6.5} sends 6 left and the other whole
// numbers right: thresholds, category sets and zero-as-missing are all cuts.
//
// Cuts compare with the row's double. Where a library first rounds to float or scales, the reader
// stores the largest double that still goes left.
struct Test {
  uint32_t feature = 0;
  std::vector<double> cuts;  // Ascending.
  bool missing_left = false;

  bool goes_left(double x) const {
    if (std::isnan(x)) return missing_left;
    return (std::ranges::lower_bound(cuts, x) - cuts.begin()) % 2 == 0;
  }
  auto operator<=>(const Test&) const = default;
};

// A split, or a leaf if it has no children.
struct Node {
  uint32_t index = 0;  // A split's place in Forest::tests, or a leaf's number in its tree.
  uint32_t left = 0;
  uint32_t right = 0;

  bool is_leaf() const { return left == 0; }
};

// A leaf that adds `constant + weights . row[features]` in place of its value, unless one of those
// features is missing.
struct LinearLeaf {
  double constant = 0;
  std::vector<uint32_t> features;
  std::vector<double> weights;
};

struct Tree {
  std::vector<Node> nodes;  // The root is first, and children come after their parent.
  // Each leaf adds `width` values to the scores from `first_score` on. A boosted tree has one.
  uint32_t first_score = 0;
  uint32_t width = 1;
  std::vector<double> values;
  std::vector<LinearLeaf> linear;  // One for each leaf, or none. Needs a width of one.

  size_t leaf_count() const { return values.size() / width; }
  std::span<const double> leaf(size_t number) const { return {&values[number * width], width}; }
};

struct Forest {
  std::vector<Test> tests;
  std::vector<Tree> trees;
  std::vector<double> bias;  // One for each score.
  // No test tells apart two doubles that round to one float, so rows may be kept as floats.
  bool single_precision = true;
};

// The number of the leaf that a row reaches.
uint32_t find_leaf(const Forest& forest, const Tree& tree, std::span<const double> row);

// The cut that stands for `float(x) <= threshold`.
double cut_of_float(float threshold);

}  // namespace offramp
