// A recurrence is a value that is computed from its own earlier self, with every instruction on the
// way: a cycle in the flow of data. Checksums, CRCs and hashes are recurrences that take in data,
// and which operations lie on the cycle tells them apart, however the loop is written.
//
// The cycle may close through a loop, through a field (ctx->crc), or from the result back to a
// parameter, as in `crc = update(crc, byte)`.

#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

#include "scan/evidence/values.h"

namespace offramp {

struct Recurrence {
  std::vector<const Instruction*> steps;
  llvm::DenseSet<const Value*> members;
  std::vector<const Value*> inputs;  // What the steps use from outside, other than constants.
  std::vector<const llvm::LoadInst*> lookups;  // Loads from an address that the value chooses.
  bool chooses = false;                        // A condition on the value selects the next one.
  bool in_loop = false;
  unsigned data_bits = 0;  // Of the data that is mixed in, or 0 if none is.

  bool includes(const Value* value) const { return members.contains(value); }
  size_t count(ValueTest test) const { return llvm::count_if(steps, test); }
  size_t count(unsigned opcode) const {
    return count(
        [&](const Value* step) { return llvm::cast<Instruction>(step)->getOpcode() == opcode; });
  }
  // Whether each round keeps the value or replaces it, as for the best so far.
  bool only_chooses() const;
  bool only_sums() const;
  bool takes_in_single_bits() const;
  bool is_returned() const;
  // The same, or left in a context or an output parameter.
  bool is_handed_back() const;
};

std::vector<Recurrence> find_recurrences(const llvm::Function& function,
                                         const llvm::LoopInfo& loops,
                                         const llvm::DominatorTree& dominators);

}  // namespace offramp
