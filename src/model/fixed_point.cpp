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
  std::vector<double> bounds = forest.bias;
  for (double& value : bounds) value = std::abs(value);
  for (const Tree& tree : forest.trees) {
    for (size_t i = 0; i < tree.width; ++i) {
      double largest = 0;
      for (size_t leaf = 0; leaf < tree.leaf_count(); ++leaf) {
        largest = std::max(largest, std::abs(tree.leaf(leaf)[i]));
      }
      bounds[tree.first_score + i] += largest;
    }
  }
  return fixed_point_for(std::ranges::max(bounds), 32);
}

long double reach(const Polynomial& polynomial, std::span<const int> bits) {
  long double largest = 0;
  for (size_t score = 0; score < polynomial.bias.size(); ++score) {
    long double sum = std::abs(polynomial.bias[score]);
    for (size_t i = 0; i < bits.size(); ++i) {
      const Term& term = polynomial.terms[score][i];
      const long double far =
          std::max(std::abs(term.centre), std::abs(std::ldexp(1.0, bits[i]) - term.centre));
      sum += far * (std::abs(term.linear) + far * std::abs(term.square));
    }
    largest = std::max(largest, sum);
  }
  return largest;
}

double float_rounding(const Polynomial& polynomial) {
  double smallest = HUGE_VAL;
  double largest = 0;
  for (size_t score = 0; score < polynomial.bias.size(); ++score) {
    double size = std::abs(polynomial.bias[score]);
    for (const Term& term : polynomial.terms[score]) {
      size += std::abs(term.linear) * (1 + std::abs(term.centre)) + std::abs(term.square);
    }
    if (size > 0) smallest = std::min(smallest, size);
    largest = std::max(largest, size);
  }
  // Two clusters near the origin must be told apart however far away a third lies. But a score that
  // all but vanishes beside the others sets no standard.
  return largest == 0 ? 1 : std::ldexp(std::max(smallest, std::ldexp(largest, -20)), -20);
}

std::vector<uint32_t> leaf_classes(const Model& model) {
  const auto& forest = std::get<Forest>(model.form);
  const Tree& tree = forest.trees.front();
  std::vector<uint32_t> classes(tree.leaf_count());
  for (size_t leaf = 0; leaf < classes.size(); ++leaf) {
    std::vector<double> sums = forest.bias;
    for (size_t i = 0; i < tree.width; ++i) sums[tree.first_score + i] += tree.leaf(leaf)[i];
    classes[leaf] = decide(model, sums);
  }
  return classes;
}

}  // namespace offramp
