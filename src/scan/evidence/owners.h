// Whose a value is. Programs differ in their types and fields, but any search compares something of
// its caller's with something of each entry's, and a rule holds both a value and its mask.

#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "scan/evidence/values.h"

namespace offramp {

// The parameter, variable or entry that a value is read from, through any fields and pointers. One
// that is computed is its own owner.
const Value* owner_of(const Value* value, const llvm::LoopInfo& loops);

// Whether it is another in each round of a loop.
bool is_entry(const Value* owner, const llvm::LoopInfo& loops);

}  // namespace offramp
