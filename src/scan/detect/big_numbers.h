// Public-key algorithms have no constants of their own, and with big numbers each step is a call.
// What shows is the pattern of calls to a long multiplication:
//
// - a loop that squares, and multiplies by the bits of an exponent, is a modular exponentiation;
// - a straight run of products, squares and sums, or one that follows a slope, is a formula for
// adding points of a curve;
// - a loop over bits that calls such formulas multiplies a point.

#pragma once

#include <utility>
#include <vector>

#include "scan/detect/graph.h"

namespace offramp {

PlacedClues find_big_number_shapes(const CallGraph& graph);

}  // namespace offramp
