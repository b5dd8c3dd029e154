// How a feature's value becomes the unsigned number that tables match.
//
// A header field is its own key. A float's key is its IEEE 754 bits with the sign flipped, and all
// other bits too if it is negative, so that keys sort as the floats do. A missing value is key 0.

#pragma once

#include <cstdint>

#include "pipeline/pipeline.h"

namespace offramp {

uint64_t key_of(Source source, double value);

// NaN for the keys below minus infinity and above infinity.
double value_of(Source source, uint64_t key);

}  // namespace offramp
