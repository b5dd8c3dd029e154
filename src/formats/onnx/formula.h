// Expressions of one unknown, as functions that can be called.

#pragma once

#include <map>
#include <vector>

#include "formats/onnx/algebra.h"

namespace offramp::onnx {

// Computes a value as the graph does, rounding included.
class Formula {
 public:
  // The argument is the value of the expression `variable`. Without one it is the value's source: a
  // feature's value, or the number of a tree's leaf.
  Formula(const Algebra& algebra, Value value, Value variable = {});

  double operator()(double x);

 private:
  size_t place_of(Value value) const;

  const Algebra& algebra_;
  uint32_t variable_;
  std::vector<uint32_t> ids_;  // Of the expressions to compute, in order.
  std::vector<double> results_;
  std::vector<double> args_;
};

// Carries questions about a preprocessed feature back to the feature itself. A split on a scaled
// value thus becomes a cut at the very double where the graph's own arithmetic changes sides.
class Preimages {
 public:
  explicit Preimages(const Algebra& algebra) : algebra_(algebra) {}

  // Cuts of the value's feature, between which the value only rises, only falls or is constant.
  const std::vector<double>& pieces(Value value);

  // The test of the value's feature that answers as `test` of the value does.
  Test pull_back(Value value, const Test& test);

 private:
  Formula& formula(Value value);
  // Adds the cuts at which `value <= level` changes.
  void add_crossings(Value value, double level, std::vector<double>& cuts);

  const Algebra& algebra_;
  std::map<uint32_t, std::vector<double>> pieces_;
  std::map<uint32_t, Formula> formulas_;
};

// The test of a value that answers as `test` does once the value is rounded to a float.
Test before_rounding(const Test& test);

}  // namespace offramp::onnx
