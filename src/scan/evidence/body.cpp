#include "scan/evidence/body.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "scan/evidence/tables.h"

namespace offramp {
namespace {

// A product of two words that is kept at twice their width, or split into halves.
bool is_limb_product(const Instruction& product) {
  const auto is_word = [](const Value* factor) {
    return !constant_of(factor) &&
           comes_from(
               factor,
               [](const Value* source) { return isa<llvm::LoadInst, llvm::Argument>(source); }, 2);
  };
  const auto takes_high_part = [](const llvm::Use& use) {
    const auto* user = llvm::cast<Instruction>(use.getUser());
    return (user->isShift() || user->isIntDivRem()) && user->getOpcode() != Instruction::Shl &&
           constant_of(user->getOperand(1)).value_or(0) >= 8;
  };
  const auto is_sum_in_memory = [&](const llvm::Use& use) {
    const auto* store = dyn_cast<llvm::StoreInst>(use.getUser());
    return store != nullptr && bits_of(&product) >= 32 && as(Instruction::Add, use) != nullptr &&
           (bits_of(&product) >= 64 || is_indexed(store->getPointerOperand()));
  };
  return llvm::all_of(product.operands(), is_word) &&
         (flows_to(&product, takes_high_part) || flows_to(&product, is_sum_in_memory));
}

bool is_assembly_product(const Instruction& instruction) {
  const llvm::StringRef text = machine_text(instruction);
  return !isa<llvm::IntrinsicInst>(instruction) && text.contains("mul") && !text.contains("pclmul");
}

void measure_access(const Value* address, const Value* datum, bool is_store, Measures& measures) {
  measures[kConstantStores] += is_store && isa<llvm::Constant>(datum);
  if (bits_of(datum) == 8) ++measures[is_store ? kByteStores : kByteLoads];
  if (is_indexed(address)) {
    ++measures[is_store ? kIndexedStores : kIndexedLoads];
  } else if (!isa<llvm::AllocaInst>(getUnderlyingObject(address))) {
    ++measures[is_store ? kFieldStores : kFieldLoads];
  }
}

void measure_arithmetic(const Instruction& instruction, Measures& measures) {
  const unsigned opcode = instruction.getOpcode();
  measures[kXors] += opcode == Instruction::Xor;
  measures[kMasks] += opcode == Instruction::And || opcode == Instruction::Or;
  measures[kSums] += opcode == Instruction::Add || opcode == Instruction::Sub;
  measures[kProducts] += opcode == Instruction::Mul;
  measures[kDivisions] += instruction.isIntDivRem();
  measures[kShifts] += instruction.isShift();
  measures[kVariableShifts] += instruction.isShift() && !constant_of(instruction.getOperand(1));
  measures[kLimbProducts] += opcode == Instruction::Mul && is_limb_product(instruction);
  measures[kReducedProducts] += opcode == Instruction::Mul &&
                                !constant_of(instruction.getOperand(1)) && is_reduced(&instruction);
  measures[kPointerDifferences] +=
      opcode == Instruction::Sub && isa<llvm::PtrToIntInst>(instruction.getOperand(1));
}

// strchr(text, '*'), strpbrk(text, "*?[") or strchr("*?[", letter), by whatever name. A length may
// follow a letter, as in memchr().
std::string characters_sought(const llvm::CallBase& call) {
  const bool has_length = call.arg_size() == 3 && call.getType()->isPointerTy() &&
                          call.getArgOperand(1)->getType()->isIntegerTy();
  if ((call.arg_size() != 2 && !has_length) || call.use_empty() ||
      !call.getArgOperand(0)->getType()->isPointerTy())
    return "";
  std::string sought;
  for (const Value* argument : llvm::drop_end(call.args(), has_length ? 1 : 0)) {
    llvm::StringRef text;
    if (argument->getType()->isPointerTy() && getConstantStringInfo(argument, text)) sought = text;
    if (constant_of(argument) == '*') sought = "*";
  }
  return llvm::all_of(sought, llvm::isPunct) ? sought : "";
}

}  // namespace

bool has_cycle(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

Literals literals_of(const llvm::Function& function) {
  Literals literals;
  const auto note_compared = [&](const Value* value) {
    const uint64_t character = constant_of(value).value_or(0);
    if (character < literals.compared.size()) literals.compared.set(character);
  };
  for (const Instruction& instruction : instructions(function)) {
    if (const auto* choice = dyn_cast<llvm::SwitchInst>(&instruction)) {
      for (const auto& label : choice->cases()) note_compared(label.getCaseValue());
    } else if (const auto* test = dyn_cast<llvm::ICmpInst>(&instruction);
               test && test->isEquality()) {
      for (const Value* side : test->operands()) note_compared(side);
    } else if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) {
      for (const char letter : characters_sought(*call)) literals.compared.set(letter & 127);
    }
    if (isa<llvm::GetElementPtrInst, llvm::SwitchInst>(instruction)) continue;
    for (const Value* operand : instruction.operands()) {
      literals.calls_itself |= operand == &function;
      if (const auto* data = dyn_cast<llvm::ConstantData>(operand)) {
        llvm::append_range(literals.numbers, flatten(*data).values);
      }
    }
  }
  return literals;
}

Body::Body(llvm::Function& definition, const Literals& own_literals)
    : function(definition),
      literals(own_literals),
      dominators(definition),
      loops(dominators),
      recurrences(find_recurrences(function, loops, dominators)),
      repeats(literals.calls_itself || has_cycle(function)) {
  for (const Instruction& instruction : llvm::instructions(function)) {
    instructions.push_back(&instruction);
    if (const auto rotation = rotation_of(&instruction)) rotations.insert(*rotation);
  }
}

unsigned Body::depth_of(const Value* value) const {
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction == nullptr ? 0 : loops.getLoopDepth(instruction->getParent());
}

bool Body::has_operand(uint64_t number) const {
  return llvm::any_of(instructions, [&](const Instruction* instruction) {
    return llvm::any_of(instruction->operands(),
                        [&](const Value* operand) { return constant_of(operand) == number; });
  });
}

bool Body::xors_with(uint64_t byte) const {
  const auto is_it = [&](const Value* value) { return repeats_byte(constant_of(value), byte); };
  const auto may_be_it = [&](const Value* operand) {
    const auto* choice = dyn_cast<llvm::SelectInst>(bare(operand));
    return is_it(operand) || (choice != nullptr && llvm::any_of(choice->operands(), is_it));
  };
  return any([&](const Value* value) {
    const Instruction* mix = as(Instruction::Xor, value);
    return mix != nullptr && llvm::any_of(mix->operands(), may_be_it);
  });
}

bool Body::sums_up(const Recurrence& sum) const {
  const auto takes_it_in = [&](const Value* step) {
    const Instruction* total = as(Instruction::Add, step);
    return total != nullptr && llvm::any_of(total->operands(), [&](const Value* term) {
             return sum.includes(unmasked(term)) && depth_of(unmasked(term)) == depth_of(total);
           });
  };
  return llvm::any_of(recurrences, [&](const Recurrence& second) {
    return &second != &sum && second.only_sums() && second.count(takes_it_in) > 0;
  });
}

bool Body::writes_memory() const {
  return any([](const Value* value) {
    const auto* store = dyn_cast<llvm::StoreInst>(value);
    return store != nullptr && !isa<llvm::AllocaInst>(getUnderlyingObject(store->getOperand(1)));
  });
}

size_t Body::buffer_stores() const {
  return count([](const Value* value) {
    const auto* store = dyn_cast<llvm::StoreInst>(value);
    return store != nullptr && is_indexed(store->getPointerOperand()) &&
           !isa<llvm::AllocaInst>(getUnderlyingObject(store->getPointerOperand()));
  });
}

Measures measure(const Body& body) {
  Measures measures{};
  measures[kInstructions] = body.instructions.size();
  measures[kLoops] = body.loops.getLoopsInPreorder().size();
  measures[kParameters] = body.function.arg_size();
  measures[kReturnsInteger] = body.function.getReturnType()->isIntegerTy();
  for (const Value& parameter : body.function.args()) {
    measures[kPointerParameters] += parameter.getType()->isPointerTy();
  }
  measures[kPatternCharacters] = body.how_many_compared(kPatternSyntax);
  measures[kOtherCharacters] = body.how_many_compared(kOtherSyntax);
  measures[kBlockSizes] = llvm::count_if(std::array{55, 56, 63, 64, 112, 127, 128},
                                         [&](int size) { return body.has_literal(size); });
  for (const Instruction* instruction : body.instructions) {
    const unsigned depth = body.depth_of(instruction);
    measures[kLoopDepth] = std::max<float>(measures[kLoopDepth], depth);
    measures[kLoopedInstructions] += depth > 0;
    measures[kFloatingPoint] += instruction->getType()->isFPOrFPVectorTy();
    measures[kRotations] += rotation_of(instruction).has_value();
    measures[kBitPicks] += is_bit_pick(instruction);
    measures[kLimbProducts] += is_assembly_product(*instruction);
    if (instruction->isBinaryOp()) {
      measure_arithmetic(*instruction, measures);
    } else if (const auto* load = dyn_cast<llvm::LoadInst>(instruction)) {
      measure_access(load->getPointerOperand(), load, false, measures);
    } else if (const auto* store = dyn_cast<llvm::StoreInst>(instruction)) {
      measure_access(store->getPointerOperand(), store->getValueOperand(), true, measures);
    } else if (const auto* choice = dyn_cast<llvm::SwitchInst>(instruction)) {
      measures[kSwitchCases] += choice->getNumCases();
    } else if (const auto* test = dyn_cast<llvm::ICmpInst>(instruction)) {
      measures[kByteTests] += is_text_byte(test->getOperand(0));
      measures[kPointerBounds] +=
          !test->isEquality() && test->getOperand(0)->getType()->isPointerTy();
    } else if (isa<llvm::MemIntrinsic>(instruction)) {
      ++measures[kCopies];
    } else if (const auto* call = dyn_cast<llvm::CallBase>(instruction)) {
      const llvm::StringRef callee = call->getCalledOperand()->getName();
      measures[kAllocations] += call->returnDoesNotAlias() || callee.starts_with("_Zn");
      measures[kReleases] += callee == "free" || callee.starts_with("_Zd");
    } else if (const auto* branch = dyn_cast<llvm::BranchInst>(instruction)) {
      measures[kBranches] += branch->isConditional();
    }
  }
  measure_searches(body, measures);
  measure_walks(body, measures);
  return measures;
}

}  // namespace offramp
