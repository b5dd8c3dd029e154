#include "scan/evidence/masks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GlobalVariable.h>

#include "scan/evidence/tables.h"

namespace offramp {
namespace {

bool counts_from_the_top(const Value* value) {
  if (!is_shift(value)) return false;
  const auto* shift = llvm::cast<Instruction>(value);
  const uint64_t ones = constant_of(shift->getOperand(0)).value_or(0);
  const auto subtracts = [](const Value* source) {
    return as(Instruction::Sub, source) != nullptr;
  };
  return std::popcount(ones) >= 8 && llvm::isShiftedMask_64(ones) &&
         (shift->getOpcode() != Instruction::Shl || comes_from(shift->getOperand(1), subtracts, 2));
}

bool reads_a_table_of_masks(const Value* value) {
  const auto* load = dyn_cast<llvm::LoadInst>(value);
  const auto* table =
      load ? dyn_cast<llvm::GlobalVariable>(getUnderlyingObject(load->getPointerOperand()))
           : nullptr;
  constexpr uint64_t kLargest = 1024;
  if (table == nullptr || !table->isConstant() || !table->hasInitializer() ||
      load->getDataLayout().getTypeAllocSize(table->getValueType()) > kLargest) {
    return false;
  }
  const std::vector<uint64_t> masks = flatten(*table->getInitializer()).values;
  return masks.size() >= 8 && masks[2] > 7 && llvm::all_of(llvm::seq(1, 8), [&](int i) {
           return std::popcount(masks[i]) == std::popcount(masks[i - 1]) + 1;
         });
}

// Whether it is tested against zero, perhaps together with others like it.
bool is_tested_for_zero(const Value* value, int steps = 6) {
  return steps > 0 && llvm::any_of(value->users(), [&](const llvm::User* user) {
           const bool joins = isa<llvm::CastInst, llvm::PHINode>(user) ||
                              as(Instruction::Or, user) || as(Instruction::And, user);
           return constant_operand(Instruction::ICmp, user) == 0 ||
                  (joins && is_tested_for_zero(user, steps - 1));
         });
}

// key & (~0 << bits), or any other mask that is made by shifting ones.
bool masks_by_a_width(const Instruction& masked) {
  const auto shifts_ones = [](const Value* source) {
    return is_shift(source) && constant_of(llvm::cast<Instruction>(source)->getOperand(0));
  };
  const auto is_mask = [&](const Value* part) { return comes_from(part, shifts_ones, 4); };
  return !is_bit_pick(&masked) && !constant_of(masked.getOperand(1)) &&
         llvm::any_of(masked.operands(), is_mask);
}

// (key & mask) == value. A mere test of flags is (flags & wanted) == 0, or == wanted.
bool has_a_masked_side(const llvm::ICmpInst& test) {
  if (constant_of(test.getOperand(1))) return false;
  for (const llvm::Use& side : test.operands()) {
    const Instruction* masked = as(Instruction::And, unswapped(side));
    const Value* other = bare(test.getOperand(1 - side.getOperandNo()));
    const auto is_other = [&](const Value* part) { return bare(part) == other; };
    if (masked == nullptr || llvm::any_of(masked->operands(), is_other)) continue;
    if (is_masking(masked) || masks_by_a_width(*masked)) return true;
  }
  return false;
}

// (key ^ value) & mask, or a TCAM's (~key[i] & ones[i]) | ...
bool masks_a_difference(const Instruction& masked) {
  const auto is_complement = [&](const Value* part) {
    const llvm::LoadInst* word = constant_operand(Instruction::Xor, part)
                                     ? as_field(as(Instruction::Xor, part)->getOperand(0))
                                     : nullptr;
    return word != nullptr && is_indexed(word->getPointerOperand()) && masked.hasOneUse() &&
           as(Instruction::Or, masked.user_back()) != nullptr;
  };
  return is_masking(&masked) && is_tested_for_zero(&masked) &&
         (llvm::any_of(masked.operands(), is_difference) ||
          llvm::any_of(masked.operands(), is_complement));
}

// (key | ignored) == (value | ignored)
bool ignores_bits(const llvm::ICmpInst& test) {
  const Instruction* left = as(Instruction::Or, test.getOperand(0));
  const Instruction* right = as(Instruction::Or, test.getOperand(1));
  return left != nullptr && right != nullptr &&
         llvm::any_of(left->operands(), [&](const Value* part) {
           return as_field(part) != nullptr && llvm::is_contained(right->operands(), part);
         });
}

// (key ^ value) >> (32 - length), or the same shift on both sides of a comparison.
bool drops_host_bits(const llvm::ICmpInst& test) {
  const Instruction* shift = as(Instruction::LShr, test.getOperand(0));
  if (shift == nullptr || constant_of(shift->getOperand(1))) return false;
  const Instruction* other = as(Instruction::LShr, test.getOperand(1));
  if (other != nullptr && other->getOperand(1) == shift->getOperand(1)) return true;
  const Instruction* amount = as(Instruction::Sub, shift->getOperand(1));
  return amount != nullptr && std::has_single_bit(constant_of(amount->getOperand(0)).value_or(0)) &&
         (!constant_of(test.getOperand(1)) || is_difference(shift->getOperand(0)));
}

// The leading zeros of a ^ b, by an instruction or one bit at a time.
bool counts_common_bits(const Body& body, const Instruction& step) {
  const bool counts =
      machine_text(step).starts_with("llvm.ctlz") ||
      (is_bit_pick(&step) && body.depth_of(&step) > 0 && body.instructions.size() < 60);
  return counts && llvm::any_of(step.operands(), is_difference);
}

}  // namespace

bool is_difference(const Value* value) {
  const Instruction* difference = as(Instruction::Xor, value);
  const auto is_xor = [](const Value* side) { return as(Instruction::Xor, side) != nullptr; };
  return difference != nullptr && !constant_of(difference->getOperand(1)) &&
         llvm::any_of(difference->operands(), is_datum) &&
         llvm::none_of(difference->operands(), is_xor);
}

bool is_masking(const Value* value) {
  const Instruction* masked = as(Instruction::And, value);
  if (masked != value || bits_of(value) == 1 || constant_of(masked->getOperand(1)) ||
      is_bit_pick(masked)) {
    return false;
  }
  const auto is_plain = [](const Value* part) {
    const auto* step = dyn_cast<Instruction>(unswapped(part));
    return is_datum(part) || llvm::isa_and_present<llvm::PHINode, llvm::CallInst>(step) ||
           (step != nullptr && step->isBitwiseLogicOp() && comes_from(step, is_datum, 2));
  };
  return llvm::all_of(masked->operands(), is_plain) || comes_from(masked, counts_from_the_top, 4);
}

bool is_masked_copy(const Value* value) {
  return is_masking(value) &&
         llvm::any_of(value->users(), llvm::IsaPred<llvm::StoreInst, llvm::CallBase>);
}

bool splits_a_length(const Value* length) {
  const auto has_use = [&](unsigned opcode, uint64_t operand) {
    return llvm::any_of(length->users(), [&](const Value* user) {
      return constant_operand(opcode, user) == operand;
    });
  };
  return llvm::any_of(std::array{3, 5}, [&](int shift) {
    const uint64_t unit = 1 << shift;
    return (has_use(Instruction::LShr, shift) || has_use(Instruction::AShr, shift) ||
            has_use(Instruction::SDiv, unit)) &&
           (has_use(Instruction::And, unit - 1) || has_use(Instruction::SRem, unit));
  });
}

bool is_prefix_mask(const Value* value) {
  return counts_from_the_top(value) || reads_a_table_of_masks(value);
}

bool is_masked_test(const Body& body, const Instruction& step) {
  const auto* test = dyn_cast<llvm::ICmpInst>(&step);
  if (test == nullptr) return masks_a_difference(step) || counts_common_bits(body, step);
  return test->isEquality() &&
         (drops_host_bits(*test) || ignores_bits(*test) || has_a_masked_side(*test));
}

}  // namespace offramp
