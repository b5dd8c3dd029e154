// What the engine does with the leaves that a row reaches.

#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "model/fixed_point.h"
#include "model/model.h"

namespace offramp {

enum class LeafKind {
  kClass,    // A lone tree's leaf is the answer.
  kInteger,  // Leaves are rounded to fixed point, and added.
  kLinear,   // Leaves are functions of the row, added in double.
};

LeafKind leaf_kind(const Forest& forest);

std::vector<int32_t> integer_values(const Tree& tree, FixedPoint fixed);

// A model with no form, which decides as `model` does on scores that count units of `fixed`.
Model rule_in_units(const Model& model, FixedPoint fixed);

// `feature(i)` gives the row's value of feature i.
template <typename Feature>
double linear_leaf_value(const Tree& tree, size_t leaf, size_t score, Feature feature) {
  if (tree.linear.empty()) return tree.leaf(leaf)[score];
  const LinearLeaf& line = tree.linear[leaf];
  double sum = line.constant;
  for (size_t i = 0; i < line.features.size(); ++i) {
    const double x = feature(line.features[i]);
    if (std::isnan(x)) return tree.values[leaf];
    sum += line.weights[i] * x;
  }
  return sum;
}

}  // namespace offramp
