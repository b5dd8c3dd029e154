// The Internet checksum is a sum modulo 65,535. Splitting a number into `65536 * high + low` and
// adding the two leaves it the same modulo 65,535, so a value is kept as a sum of multiples of
// bytes and of such parts (see ranges.h). The result is right if it is congruent to the sum of the
// words, fits its form, and is 0 only where all the data is.
//
// The invariant of a loop says the same of each running sum, and bounds it.

#pragma once

#include <memory>

#include "scan/prove/reference/checksum.h"
#include "scan/prove/symbolic/value.h"

namespace offramp::proof {

// The usual 32-bit sum overflows on long data, so a proof covers the longest IP packet, and running
// values that leave room for it.
constexpr uint64_t kLongestChecksummed = 65535;
constexpr uint64_t kHighestChecksumSeed = 0x7fffffff;

std::unique_ptr<Algebra> checksum_algebra(const ChecksumFunction& reference);

}  // namespace offramp::proof
