#include "scan/evidence/owners.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

namespace offramp {
namespace {

// The i of rules[i]. In key[i], an array of numbers, the element is still the key's.
const Value* place_of_entry(const llvm::GetElementPtrInst& address, const llvm::LoopInfo& loops) {
  for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
    const Value* index = bare(step.getOperand());
    if (!step.getIndexedType()->isIntegerTy() && is_entry(index, loops)) return index;
  }
  return nullptr;
}

}  // namespace

const Value* owner_of(const Value* value, const llvm::LoopInfo& loops) {
  constexpr int kMostSteps = 12;
  for (int i = 0; i < kMostSteps; ++i) {
    value = unswapped(value);
    const auto* address = dyn_cast<llvm::GetElementPtrInst>(value);
    if (const Value* place = address ? place_of_entry(*address, loops) : nullptr) return place;
    if (!isa<llvm::GetElementPtrInst, llvm::LoadInst, llvm::ExtractValueInst>(value)) break;
    value = llvm::cast<Instruction>(value)->getOperand(0);
  }
  return value->stripInBoundsConstantOffsets();
}

bool is_entry(const Value* owner, const llvm::LoopInfo& loops) {
  const auto* step = dyn_cast<Instruction>(owner);
  return step != nullptr && loops.getLoopFor(step->getParent()) != nullptr;
}

}  // namespace offramp
