#include "scan/evidence/parties.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Module.h>

namespace offramp {

int16_t offset_of(const Value* address, const llvm::DataLayout& layout) {
  llvm::APInt offset(layout.getIndexSizeInBits(0), 0);
  llvm::SmallMapVector<Value*, llvm::APInt, 4> indices;
  while (const auto* step = dyn_cast<llvm::GEPOperator>(address)) {
    if (step->getPointerAddressSpace() != 0) break;
    step->collectOffset(layout, offset.getBitWidth(), indices, offset);
    address = step->getPointerOperand();
  }
  return int16_t(offset.getSExtValue());
}

PartyTracer::PartyTracer(const Body& body) : body_(body) {
  // The second pass brings round what loops and locals carry.
  for (int pass = 0; pass < 2; ++pass) {
    for (const Instruction* step : body.instructions) {
      if (isa<llvm::AllocaInst>(step)) continue;
      const Parties parties = trace(*step);
      known_[step] = parties;
      if (step->mayWriteToMemory()) fill_locals(*step, parties);
    }
  }
}

Source PartyTracer::source_of(const Value* value, const Instruction& user) const {
  const Value* address = value;
  if (!value->getType()->isPointerTy()) {
    comes_from(value, [&](const Value* source) {
      const auto* load = dyn_cast<llvm::LoadInst>(source);
      if (load != nullptr) address = load->getPointerOperand();
      return load != nullptr;
    });
  }
  return {parties_of(value, user), offset_of(address, body_.function.getDataLayout())};
}

Parties PartyTracer::parties_of(const Value* value, const Instruction& user) const {
  if (const auto* parameter = dyn_cast<llvm::Argument>(value))
    return 1 << std::min(parameter->getArgNo(), kMostParties - 1);
  if (const auto* step = dyn_cast<Instruction>(value)) {
    const Parties parties = known_.lookup(step);
    const llvm::Loop* loop = body_.loops.getLoopFor(step->getParent());
    if (isa<llvm::AllocaInst>(step) || (loop != nullptr && loop->contains(&user))) return parties;
    // What one loop has found is a key to the next.
    const bool is_key =
        (parties & kEntry) != 0 && body_.depth_of(&user) > 0 && !value->getType()->isPointerTy();
    return is_key ? kVariable : parties & ~kElement;
  }
  if (!value->getType()->isPointerTy()) return 0;
  const auto* variable = dyn_cast<llvm::GlobalVariable>(getUnderlyingObject(value));
  if (variable == nullptr || variable->hasPrivateLinkage()) return 0;
  return variable->isConstant() ? kConstantTable : kVariable;
}

Parties PartyTracer::trace(const Instruction& step) const {
  Parties all = 0;
  for (const Value* operand : step.operands()) all |= parties_of(operand, step);

  if (const auto* address = dyn_cast<llvm::GetElementPtrInst>(&step)) {
    const Parties base = parties_of(address->getPointerOperand(), step);
    for (auto part = gep_type_begin(address); part != gep_type_end(address); ++part) {
      const Parties index = parties_of(part.getOperand(), step);
      if ((index & kElement) != 0 && !part.getIndexedType()->isIntegerTy())
        return as_entry(bare(part.getOperand()), base);
    }
    // A mask that is looked up by a length is that length's.
    return base == kConstantTable ? all : base | (all & kElement);
  }
  const auto* phi = dyn_cast<llvm::PHINode>(&step);
  if (phi != nullptr && body_.loops.isLoopHeader(phi->getParent())) return trace_cycle(*phi, all);

  // entry = at(list, i), or next(&iterator)
  const auto* call = dyn_cast<llvm::CallBase>(&step);
  if (call != nullptr && call->getType()->isPointerTy() && body_.depth_of(call) > 0 &&
      call->arg_size() <= 2 &&
      ((all & kElement) != 0 || llvm::any_of(call->args(), llvm::IsaPred<llvm::AllocaInst>) ||
       (call->arg_size() == 1 && all == kVariable)))
    return as_entry(call, 0);
  return all == 0 && isa<llvm::LoadInst, llvm::CallBase>(step) ? kVariable : all;
}

Parties PartyTracer::trace_cycle(const llvm::PHINode& phi, Parties incoming) const {
  if (!phi.getType()->isPointerTy()) return incoming | kElement;
  const auto moves_a_word_on = [&](const Value* next) {
    return isa<llvm::GetElementPtrInst>(next) &&
           llvm::any_of(next->users(), llvm::IsaPred<llvm::PHINode>) &&
           unsigned(offset_of(next, phi.getDataLayout())) - 1 < sizeof(uint32_t);
  };
  // A key may be moved on by an inner loop alone.
  const auto is_cursor = [&](const Recurrence& cycle) {
    if (!cycle.includes(&phi)) return false;
    const size_t moves = cycle.count(moves_a_word_on);
    return moves > 0 && moves + cycle.count(llvm::IsaPred<llvm::PHINode>) == cycle.steps.size();
  };
  const bool steps_by_a_word =
      llvm::any_of(phi.users(), moves_a_word_on) || llvm::any_of(body_.recurrences, is_cursor);
  return steps_by_a_word ? incoming | kElement : as_entry(&phi, incoming);
}

Parties PartyTracer::as_entry(const Value* place, Parties table) const {
  return kEntry | (body_.depth_of(place) > 1 ? kInner : 0) | (table & kConstantTable);
}

void PartyTracer::fill_locals(const Instruction& step, Parties parties) {
  const auto* call = dyn_cast<llvm::CallBase>(&step);
  for (const llvm::Use& operand : step.operands()) {
    if (!operand->getType()->isPointerTy()) continue;
    const Value* local = getUnderlyingObject(operand);
    if (!isa<llvm::AllocaInst>(local)) continue;
    // A call that answers something only reads what has been filled before.
    if (call == nullptr || call->use_empty() || known_.lookup(local) == 0)
      known_[local] |= parties & ~kElement;
  }
}

}  // namespace offramp
