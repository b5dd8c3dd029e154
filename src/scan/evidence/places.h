// Which of a function's calls work on the same things. See Place in call.h.

#pragma once

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/Analysis/LoopInfo.h>

#include <map>

#include "scan/evidence/call.h"
#include "scan/evidence/values.h"

namespace offramp {

class Places {
 public:
  Places(const llvm::Function& function, const llvm::LoopInfo& loops);

  // Fills in the call's operands, result, target and loops.
  void describe(const llvm::CallBase& site, Call& call);

 private:
  Operand operand_of(const Value* value, int depth = 0);
  Place place_of(std::vector<uintptr_t> spelling);
  Place place_of(const void* thing) { return place_of(std::vector{uintptr_t(thing)}); }

  const llvm::LoopInfo& loops_;
  llvm::EquivalenceClasses<const Value*> variables_;
  llvm::DenseMap<const Value*, Operand> known_;
  std::map<std::vector<uintptr_t>, Place> places_;
};

}  // namespace offramp
