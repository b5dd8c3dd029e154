// Hashes without a loop: a finaliser, a step that mixes a state, or a hash of a few fields.

#pragma once

#include "scan/evidence/body.h"

namespace offramp {

// The multiplier of a step, unless it is a radix or a unit of time.
std::optional<uint64_t> hash_multiplier(const Value* step);

// x ^ (x >> n), or the same to the left.
bool is_xor_shift(const Value* value);

void find_mixer(const Body& body, Clues& clues);

}  // namespace offramp
