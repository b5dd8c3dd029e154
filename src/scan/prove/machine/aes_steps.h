// The steps of an AES round (FIPS 197), on a state whose first byte is its lowest. The processor's
// instructions are made of them, and so is an AES with any number of rounds.

#pragma once

#include "scan/prove/machine/code.h"

namespace offramp::proof {

enum AesStep : unsigned {
  kSubBytes = 1,
  kShiftRows = 2,
  kMixColumns = 4,
  kInverse = 8,  // Of each of the others.
};

// Takes those of the steps that are in `steps`, in that order.
Word aes_steps(Word state, unsigned steps);

// The product with x in AES's field.
constexpr uint8_t times_two(uint8_t value) { return value << 1 ^ (value & 0x80 ? 0x1b : 0); }

}  // namespace offramp::proof
