// A forest's integer form. Tables add these very integers, so that every target agrees with every
// other on every row, even where two scores are within rounding of each other.

#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "model/model.h"

namespace offramp {

struct FixedPoint {
  int fraction_bits = 0;

  int64_t operator()(long double value) const {
    return std::llround(std::ldexp(value, fraction_bits));
  }
  double unit() const { return std::ldexp(1.0, -fraction_bits); }
};

// The finest scale at which scores up to `magnitude`, and their differences, fit `bits` signed
// bits.
FixedPoint fixed_point_for(long double magnitude, int bits);

// The scale of a forest's 32-bit sums. Leaves and bias are each rounded to it.
FixedPoint fixed_point_for(const Forest& forest);

// The largest size that a score can reach, where feature i is a whole number of `bits[i]` bits.
long double reach(const Polynomial& polynomial, std::span<const int> bits);

// How far a score in fixed point may stray: what a few roundings to float do to the smallest.
double float_rounding(const Polynomial& polynomial);

// The class at each leaf of a model that is one tree. Such a model needs no sums, and is exact.
std::vector<uint32_t> leaf_classes(const Model& model);

}  // namespace offramp
