// A CRC as a finding tells it.

#pragma once

#include "findings/finding.h"
#include "scan/prove/reference/crc.h"

namespace offramp::proof {

// Those of the catalogue, where it has the same function.
Parameters parameters_of(Crc crc);
// For a piece of a CRC, which has no first value and no last XOR.
Parameters polynomial_of(const Crc& crc);

// "the 16-bit CRC of polynomial 0x1021"
std::string name_by_polynomial(const Crc& crc);

}  // namespace offramp::proof
