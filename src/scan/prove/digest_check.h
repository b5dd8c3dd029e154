// What the testers of whole digests and of compression functions share.

#pragma once

#include <span>

#include "scan/prove/verdict.h"

namespace offramp::proof {

Bytes expected_digest(DigestFunction function, const Inputs& inputs);

// Compares a protocol with the reference on known and random messages of every kind of padding.
// `fixed` is the only length that it takes, or 0. An update function also gets messages in pieces.
Verdict check_digest(Runner& runner, const Protocol& protocol, DigestFunction function,
                     size_t fixed);

// Whether these functions, or the tables that they name, hold round constants of a class of digest.
bool has_round_constants(Program& program, const Reach& reach, std::string_view algorithm);

}  // namespace offramp::proof
