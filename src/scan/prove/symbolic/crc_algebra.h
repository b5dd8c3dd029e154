// A CRC is affine over GF(2): flipping one bit of the input flips the same bits of the result,
// whatever the other bits are. So a value is kept as what it is for the input of all zeros, and
// what each input bit flips. An operation is accepted if it is affine by its nature, as XOR and
// shifts are, or is found to be by trying all its operands' values, as a table look-up is.
//
// The invariant of a loop is the affine space of the values that its live cells and the reference's
// register take together.

#pragma once

#include <memory>

#include "scan/prove/reference/crc.h"
#include "scan/prove/symbolic/value.h"

namespace offramp::proof {

std::unique_ptr<Algebra> crc_algebra(const CrcFunction& reference);

}  // namespace offramp::proof
