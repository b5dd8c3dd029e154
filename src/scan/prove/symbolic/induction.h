// Proves that a function of a buffer equals a reference for all data of every length.
//
// Short data is run length by length. For the rest, the length is some bytes and any number of
// periods, where a period is what the function's loop takes at a time. For each remainder of the
// length and each alignment of the data:
//
//   1. One period is run, to guess how every register relates to the periods done and left, and to
//      the reference's state. This guess is the invariant.
//   2. The invariant is shown to hold when the loop is first reached,
//   3. to hold again one period later,
//   4. and to give the reference's answer when no period is left.
//
// Nothing rests on the guess: a wrong one fails a later step. Every branch must go one way for all
// the lengths in hand, so a special case for one length cannot slip through.

#pragma once

#include "scan/prove/machine/protocol.h"
#include "scan/prove/symbolic/value.h"

namespace offramp::proof {

// The lengths of data that a function takes.
struct Lengths {
  size_t fixed = 0;    // The only one, if it is not 0.
  size_t unit = 1;     // Each is a multiple of this.
  unsigned width = 0;  // Of the argument that counts the units.
};

struct Proof {
  bool holds = false;
  uint64_t longest = 0;  // In bytes: what the function's own counters can hold.
  std::string obstacle;  // As "it treats some data specially".
};

Proof prove_by_induction(Machine& machine, const Protocol& protocol, Lengths lengths,
                         Algebra& algebra);

}  // namespace offramp::proof
