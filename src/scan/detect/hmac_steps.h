// Only one of HMAC's steps has the pads. The last is known by what it shares with that one: it
// works on the same context with the same digest, which it finishes twice.

#pragma once

#include "scan/detect/graph.h"

namespace offramp {

PlacedClues find_hmac_steps(const CallGraph& graph);

}  // namespace offramp
