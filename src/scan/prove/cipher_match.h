// Tells which cipher a run with scratch arguments computed.

#pragma once

#include "scan/prove/cipher_check.h"

namespace offramp::proof {

// With `other_rounds`, it looks for AES, DES and ChaCha with any number of rounds but the standard
// one.
std::optional<CipherMatch> match_cipher(Runner& runner, const Protocol& probe,
                                        const Outcome& outcome, bool other_rounds = false);

}  // namespace offramp::proof
