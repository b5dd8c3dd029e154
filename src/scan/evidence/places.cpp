#include "scan/evidence/places.h"

#include <llvm/IR/InstIterator.h>

#include "scan/evidence/calls.h"
#include "scan/evidence/owners.h"

namespace offramp {
namespace {

// By memcpy, or by what the C++ ABI marks as a copy constructor.
bool copies(const llvm::CallBase& call) {
  const llvm::StringRef name = call.getCalledOperand()->getName();
  return isa<llvm::MemCpyInst>(call) ||
         (call.arg_size() == 2 && (name.contains("C1ERKS") || name.contains("C2ERKS")));
}

// An object that is passed by value is a copy, made for one call.
const Value* original_of(const Value* value, const llvm::CallBase& site,
                         const llvm::LoopInfo& loops) {
  if (copies(site) || !isa<llvm::AllocaInst>(value) || value->hasNUsesOrMore(8)) return value;
  const Value* original = value;
  size_t uses = 0;
  for (const llvm::User* user : value->users()) {
    const auto* call = dyn_cast<llvm::CallBase>(user);
    if (call != nullptr && copies(*call) && call->getArgOperand(0) == value) {
      if (loops.getLoopFor(call->getParent()) != loops.getLoopFor(site.getParent())) return value;
      original = call->getArgOperand(1);
    } else {
      uses += call == nullptr || call->arg_size() > 1;
    }
  }
  return uses == 1 ? original : value;
}

// i, or a pointer that moves in steps.
bool is_counter(const Value* value) {
  const auto* counter = dyn_cast<llvm::PHINode>(value);
  return counter != nullptr && llvm::any_of(counter->incoming_values(), [&](const Value* next) {
           const auto* step = dyn_cast<Instruction>(next);
           return (as(Instruction::Add, next) == next || isa<llvm::GetElementPtrInst>(next)) &&
                  step->getOperand(0) == counter;
         });
}

// The parts that spell an address out, if it is spelt: of p->items[i], or of vector.data().
llvm::ArrayRef<llvm::Use> parts_of(const Value* value) {
  const auto* step = dyn_cast<llvm::User>(value);
  const auto* call = dyn_cast<llvm::CallBase>(value);
  const llvm::Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
  const bool is_accessor =
      callee != nullptr && !callee->isDeclaration() && is_system_function(*callee);
  const bool is_offset = as(Instruction::Add, value) || as(Instruction::Sub, value) ||
                         as(Instruction::Mul, value) || as(Instruction::Shl, value);
  if (is_accessor || is_offset || isa<llvm::GEPOperator, llvm::LoadInst>(value))
    return {step->op_begin(), step->op_end()};
  return {};
}

}  // namespace

Places::Places(const llvm::Function& function, const llvm::LoopInfo& loops) : loops_(loops) {
  // What a variable is before its loop stays apart, since a power starts as its base.
  for (const Instruction& merge : instructions(function)) {
    if (!isa<llvm::PHINode, llvm::SelectInst>(merge)) continue;
    for (const Value* source : llvm::drop_begin(merge.operands(), isa<llvm::SelectInst>(merge))) {
      source = bare(source);
      if (isa<llvm::CallBase, llvm::PHINode, llvm::SelectInst>(source) &&
          is_entry(source, loops) == is_entry(&merge, loops))
        variables_.unionSets(&merge, source);
    }
  }
}

void Places::describe(const llvm::CallBase& site, Call& call) {
  for (const Value* argument : site.args()) {
    const Value* original = original_of(argument, site, loops_);
    Operand operand = operand_of(original);
    operand.is_pointer = argument->getType()->isPointerTy();
    const auto twin = std::ranges::find(call.operands, operand.place, &Operand::place);
    if (original != argument && twin != call.operands.end())
      call.traits |= twin == call.operands.begin() ? Call::kRepeatsArgument : Call::kRepeatsInput;
    call.operands.push_back(operand);
  }
  const bool is_given_on = flows_to(&site, [](const llvm::Use& use) {
    return isa<llvm::CallBase, llvm::StoreInst, llvm::ReturnInst>(use.getUser());
  });
  if (is_given_on) call.result = operand_of(&site).place;
  call.target = operand_of(site.getCalledOperand()).place;
  if (const llvm::Loop* loop = loops_.getLoopFor(site.getParent())) {
    call.loop = place_of(loop);
    call.nest = place_of(loop->getOutermostLoop());
  }
}

Operand Places::operand_of(const Value* value, int depth) {
  constexpr int kDeepest = 12;
  value = bare(value);
  if (isa<llvm::ConstantData>(value)) return {};
  if (const auto known = known_.find(value); known != known_.end()) return known->second;
  const llvm::ArrayRef<llvm::Use> parts = parts_of(value);
  Operand operand;
  if (parts.empty() || depth == kDeepest || variables_.contains(value)) {
    operand = {
        .place = place_of(variables_.contains(value) ? variables_.getLeaderValue(value) : value),
        .is_given = isa<llvm::Argument, llvm::GlobalVariable>(value),
        .varies = is_entry(value, loops_),
        .advances = is_counter(value)};
  } else {
    std::vector<uintptr_t> spelling = {value->getValueID()};
    for (const Value* part : parts) {
      const Operand inner = operand_of(part, depth + 1);
      if (spelling.size() == 1) operand.is_given = inner.is_given;
      operand.varies |= inner.varies;
      operand.advances |= inner.advances;
      spelling.push_back(inner.place == kNowhere ? uintptr_t(part) : inner.place);
    }
    if (const auto* address = dyn_cast<llvm::GEPOperator>(value))
      spelling.push_back(uintptr_t(address->getSourceElementType()));
    operand.place = place_of(std::move(spelling));
  }
  return known_[value] = operand;
}

Place Places::place_of(std::vector<uintptr_t> spelling) {
  return places_.try_emplace(std::move(spelling), places_.size() + 1).first->second;
}

}  // namespace offramp
