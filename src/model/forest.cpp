#include "model/forest.h"

#include <limits>

namespace offramp {

uint32_t find_leaf(const Forest& forest, const Tree& tree, std::span<const double> row) {
  const Node* node = tree.nodes.data();
  while (!node->is_leaf()) {
    const Test& test = forest.tests[node->index];
    node = &tree.nodes[test.goes_left(row[test.feature]) ? node->left : node->right];
  }
  return node->index;
}

double cut_of_float(float threshold) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (threshold == kInfinity) return threshold;
  // Rounding treats infinity as the next power of two.
  const auto widen = [](float x) { return std::clamp<double>(x, -0x1p128, 0x1p128); };
  const double middle = (widen(threshold) + widen(std::nextafter(threshold, kInfinity))) / 2;
  return static_cast<float>(middle) <= threshold ? middle : std::nextafter(middle, -HUGE_VAL);
}

}  // namespace offramp
