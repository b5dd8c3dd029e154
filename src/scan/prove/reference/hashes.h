// The common non-cryptographic hashes.

#pragma once

#include <span>
#include <string_view>

#include "scan/prove/machine/code.h"

namespace offramp::proof {

struct Hash {
  std::string_view name;
  unsigned width = 0;  // 0 for one that is used at any width.
  uint64_t seed = 0;   // What it starts from where a function takes no seed.
  uint64_t (*compute)(const Bytes& data, uint64_t seed) = nullptr;
  bool for_text = false;  // Its versions disagree on whether a byte over 127 is negative.
};

std::span<const Hash> known_hashes();

}  // namespace offramp::proof
