#pragma once

#include <cstdint>
#include <span>

#include "scan/evidence/clue.h"

namespace offramp {

// Looks among numbers for those that standards publish. A word also counts when it is negated,
// complemented, byte-swapped, half of a 64-bit number, or split into two 16-bit ones.
void find_known_words(std::span<const uint64_t> numbers, Clues& clues);

}  // namespace offramp
