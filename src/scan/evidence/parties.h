#pragma once

#include "scan/evidence/body.h"

namespace offramp {

// An address's offset, without the parts that an index adds.
int16_t offset_of(const Value* address, const llvm::DataLayout& layout);

// Traces each value of a function back to its parties.
class PartyTracer {
 public:
  explicit PartyTracer(const Body& body);

  Source source_of(const Value* value, const Instruction& user) const;

 private:
  Parties parties_of(const Value* value, const Instruction& user) const;
  Parties trace(const Instruction& step) const;
  Parties trace_cycle(const llvm::PHINode& phi, Parties incoming) const;
  Parties as_entry(const Value* place, Parties table) const;
  void fill_locals(const Instruction& step, Parties parties);

  const Body& body_;
  llvm::DenseMap<const Value*, Parties> known_;  // For a local, those of what it holds.
};

}  // namespace offramp
