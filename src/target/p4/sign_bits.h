// Decisions for a chip whose conditions cannot compare two fields. Actions subtract, and a constant
// table turns the signs of the differences into a class.

#pragma once

#include "pipeline/pipeline.h"
#include "target/p4/text.h"

namespace offramp {

ControlText highest_by_sign_bits(const Pipeline& pipeline, const Highest& highest);
ControlText vote_by_sign_bits(const Pipeline& pipeline, const Vote& vote);

}  // namespace offramp
