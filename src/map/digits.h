// Linear and quadratic scores, looked up a digit of a feature at a time.
//
// A field is a sum of digits, x = 256 * high + low, so w * x is a sum of one look-up for each
// digit. x * x is a sum over pairs of digits, so it takes one look-up for each pair. Nothing is
// approximated but the rounding of each entry.

#pragma once

#include "map/map.h"

namespace offramp {

void plan_digits(Pipeline& pipeline, const Model& model, const MapOptions& options);

void fill_digits(Pipeline& pipeline, const Model& model);

// Whether scores of that many bits keep the tables' rounding within a float's.
bool digits_are_exact(const Model& model, int score_bits);

}  // namespace offramp
