#pragma once

#include <optional>
#include <span>

#include "verify/proof.h"
#include "verify/verify.h"

namespace offramp {

// Searches where the proof failed, then anywhere, for an input that gets different labels. A wrong
// score changes the answer only where classes are close, so the search climbs towards such rows.
// Whatever it returns has been run through both the model and the tables.
std::optional<Witness> find_witness(const Model& model, const Pipeline& pipeline,
                                    std::span<const Doubt> doubts);

}  // namespace offramp
