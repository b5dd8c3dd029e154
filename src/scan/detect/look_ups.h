// Both a route table and an access list can be searched entry by entry, comparing a key under each
// entry's mask. In a route table the mask is a prefix and the longest wins; in a ternary table it
// is any bits, often of several fields. The loop, the comparison and the mask may each be a
// function of its own, so these shapes are found on the call graph.

#pragma once

#include "scan/detect/graph.h"

namespace offramp {

PlacedClues find_look_up_shapes(const CallGraph& graph);

}  // namespace offramp
