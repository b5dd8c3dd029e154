// The Internet checksum (RFC 1071): the one's-complement sum of 16-bit words, which is their sum
// modulo 65,535, but 0 only if every word is.

#pragma once

#include <span>

#include "scan/prove/machine/code.h"

namespace offramp::proof {

constexpr uint64_t kChecksumModulus = 65535;

constexpr int64_t residue(SignedWord number) {
  constexpr SignedWord kModulus = kChecksumModulus;
  return (number % kModulus + kModulus) % kModulus;
}

// Whether this is the residue of 1 or 256, or of their negatives: what a byte counts for in a sum.
constexpr bool is_unit_weight(int64_t weight) {
  return weight == 1 || weight == 256 || weight == residue(-1) || weight == residue(-256);
}

// The sum as a function offers it.
struct ChecksumFunction {
  enum Form {
    kComplemented,  // The checksum as it goes into a header.
    kFolded,        // The sum in 16 bits.
    kPartial,       // Any number that folds to the sum.
  } form = kComplemented;
  bool big_endian = false;
  // What a running value is multiplied by: 1, or 256 if its bytes are swapped; 0 if there is none.
  unsigned seed_weight = 0;

  unsigned weight(size_t position) const { return (position % 2 == 0) == big_endian ? 256 : 1; }

  // Brings a function's result to the form that `operator()` gives.
  uint64_t normalise(uint64_t result) const;
  uint64_t operator()(std::span<const uint8_t> data, uint64_t seed) const;
};

}  // namespace offramp::proof
