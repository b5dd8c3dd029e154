#pragma once

#include <span>

#include "circuit/builder.h"
#include "pipeline/pipeline.h"

namespace offramp {

// Gates that try all of a table's entries at once, as a TCAM does, and choose the index of the
// first that matches, or one past the last. `keys` has the wires of each of the table's keys.
Choice first_match(CircuitBuilder& builder, const Table& table, std::span<const Word> keys);

// Calls `visit` with the place of each bit that is set.
template <typename Visit>
void for_each_one(const Bits& bits, Visit visit) {
  constexpr mp_bitcnt_t kEnd = ~mp_bitcnt_t{0};
  for (mp_bitcnt_t bit = 0; (bit = mpz_scan1(bits.get_mpz_t(), bit)) != kEnd; ++bit) visit(bit);
}

}  // namespace offramp
