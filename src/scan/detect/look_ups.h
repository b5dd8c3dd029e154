// Both a route table and an access list can be searched entry by entry, comparing a key under each
// entry's mask. In a route table the mask is a prefix and the longest wins; in a ternary table it
// is any bits, often of several fields. The loop, the comparison and the mask may each be a
// function of its own, so these shapes are found on the call graph.

#pragma once

#include "scan/detect/graph.h"

namespace offramp {

// A function's own tests under masks, or else its calls of functions that are such tests.
struct MaskedTests {
  float all = 0;
  float in_loops = 0;
  float of_entries = 0;  // Whose masks are those of what a loop goes through.
  bool of_prefixes = false;
};

MaskedTests count_masked_tests(const CallGraph& graph, FunctionId id);

// Whether a call asks if an entry of a loop suits a key.
bool tries_an_entry(const Call& call);

PlacedClues find_look_up_shapes(const CallGraph& graph);

}  // namespace offramp
