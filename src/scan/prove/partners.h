// The functions that may start or finish a digest, or set a cipher's key.

#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "scan/prove/machine/protocol.h"

namespace offramp::proof {

// What is learnt about them serves all the candidates of a file.
struct Partners {
  std::vector<const Function*> functions;
  std::optional<std::vector<Step>> digest_starts;
  std::optional<std::vector<Step>> key_setters;
  std::set<const Function*> tested_setters;
};

// The functions of a file, those nearest to its findings among `related` first.
Partners partners_within(Program& program, size_t unit, std::span<const Finding* const> related);

// Those of `related` that are in the few files nearest to this one.
Partners partners_around(Program& program, const Project& project, size_t unit,
                         std::vector<const Finding*> related);

}  // namespace offramp::proof
