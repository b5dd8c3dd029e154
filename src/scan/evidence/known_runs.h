#pragma once

#include <cstdint>
#include <span>

#include "scan/evidence/clue.h"

namespace offramp {

// Looks in a table for runs of small numbers that standards publish, such as DES's permutations.
// A run also counts when all its numbers are off by the same amount, as when counted from zero.
void find_known_runs(std::span<const uint64_t> table, Clues& clues);

}  // namespace offramp
