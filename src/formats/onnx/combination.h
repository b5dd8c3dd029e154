// Expressions as weighted sums. Scalers, PCA, linear models and averages all multiply out here.

#pragma once

#include <map>
#include <vector>

#include "formats/onnx/algebra.h"

namespace offramp::onnx {

// The bias plus each atom times its weight. An atom is an expression that is not a sum.
struct Combination {
  double bias = 0;
  std::map<uint32_t, double> weights;

  void add(const Combination& other, double factor);
  Combination times(double factor) const;
  bool operator==(const Combination&) const = default;
};
using Combinations = std::vector<Combination>;

// Multiplies a value out, in double precision, down to atoms or to `stop`. An imputer gives its
// input, which counts as 0 where it is missing, and a kIsNan atom for the value that it fills in.
Combination expand(const Algebra& algebra, Value value, Value stop = {});
Combinations expand(const Algebra& algebra, const Values& values);

// The deepest expression of which a value is only a multiple plus a constant.
Value base_of(const Algebra& algebra, Value value);

// Scores that are in the same order as these on every row, without the softmax, sigmoid, root or
// divisor that they all share, and without atoms that add the same to all.
Combinations same_order(const Algebra& algebra, Combinations scores);

// A margin that is above zero where this one is, without a sigmoid or the like around it.
Combination same_sign(const Algebra& algebra, Combination margin);

}  // namespace offramp::onnx
