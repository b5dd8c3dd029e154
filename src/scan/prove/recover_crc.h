// Works out a CRC's parameters from its answers alone.
//
// Flipping the last bit that a CRC takes in flips its result by the polynomial. With that known,
// what remains of each answer is linear in `init` and `xorout`. Every measurement is made several
// times and put to a vote, so a function with one wrong table entry still shows what it was meant
// to be.

#pragma once

#include <optional>

#include "scan/prove/sum.h"

namespace offramp::proof {

std::optional<CrcFunction> recover_crc(const Sum& sum);

}  // namespace offramp::proof
