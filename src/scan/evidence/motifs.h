// A motif is a small piece of a function's flow of data or control, such as "a byte is loaded from
// a moving pointer and compared with '*'", as a number. The shapes in this folder are motifs that
// someone wrote down; of these there are thousands, and training finds which ones matter.

#pragma once

#include "scan/evidence/body.h"

namespace offramp {

// Sorted, each once.
Motifs motifs_of(const Body& body);

}  // namespace offramp
