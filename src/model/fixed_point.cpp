#include "model/fixed_point.h"

#include <algorithm>

#include "model/evaluate.h"

namespace offramp {

FixedPoint fixed_point_for(long double magnitude, int bits) {
  int exponent = 0;
  // The thousandth is room for the terms' rounding.
  std::frexp(magnitude * 1.001L, &exponent);
  return {bits - 2 - exponent};
}

FixedPoint fixed_point_for(const Forest& forest) {
  std::vector<double> reach = forest.bias;
  for (double& value : reach) value = std::abs(value);
  for (const Tree& tree : forest.trees) {
    for (size_t i = 0; i < tree.width; ++i) {
      double largest = 0;
      for (size_t leaf = 0; leaf < tree.leaf_count(); ++leaf) {
        largest = std::max(largest, std::abs(tree.leaf(leaf)[i]));
      }
      reach[tree.first_score + i] += largest;
    }
  }
  return fixed_point_for(std::ranges::max(reach), 32);
}

std::vector<uint32_t> leaf_classes(const Model& model) {
  const auto& forest = std::get<Forest>(model.form);
  const Tree& tree = forest.trees.front();
  std::vector<uint32_t> classes(tree.leaf_count());
  for (size_t leaf = 0; leaf < classes.size(); ++leaf) {
    std::vector<double> sums = forest.bias;
    for (size_t i = 0; i < tree.width; ++i) sums[tree.first_score + i] += tree.leaf(leaf)[i];
    classes[leaf] = decide<double>(model.rule, model.labels.size(), sums);
  }
  return classes;
}

}  // namespace offramp
