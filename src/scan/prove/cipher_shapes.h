// Ways to call what may be a cipher, and to set its key. All but the contexts get random bytes.

#pragma once

#include "scan/prove/shapes.h"
#include "scan/prove/testers.h"

namespace offramp::proof {

// The length that probes give to a function that takes one: whole blocks, and no key's size.
constexpr size_t kCipherProbeSize = 48;

// What a context may count for AES-128: its rounds, and its key in words, bytes or bits.
constexpr std::array<uint64_t, 4> kAesCounts = {10, 4, 16, 128};

// At most `most` of the integers are sizes, each a different one. The others are flags.
std::vector<Step> steps_with_sizes(const Subject& subject, const Function& function,
                                   const std::vector<uint64_t>& sizes, size_t most,
                                   int contexts = 1);
// Those of a function that takes a key, and perhaps its size and AES's number of rounds.
std::vector<Step> setter_steps(const Subject& subject, const Function& function, int contexts = 1);

bool reads_a_key(const std::vector<Spot>& spots);
// Reading far into random bytes means that they were taken for the context.
bool is_tidy(const std::vector<Spot>& spots);

// The single calls of partners that set a key.
const std::vector<Protocol>& plain_setups(const Subject& subject, Partners& partners);
// Those, and the same after a constructor, followed by a call that inverts the schedule or
// sets an IV, or once for each of several contexts.
const std::vector<Protocol>& other_setups(const Subject& subject, Partners& partners);

}  // namespace offramp::proof
