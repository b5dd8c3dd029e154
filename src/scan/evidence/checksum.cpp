// The Internet checksum is a sum of 16-bit words in one's complement, where a carry out of the top
// comes back in at the bottom. That end-around carry is its mark, and code writes it in a few ways.

#include "scan/evidence/body.h"

namespace offramp {
namespace {

// The terms of a sum, since the two halves of a fold need not be added to each other directly.
void collect_terms(const Value* value, llvm::SmallVectorImpl<const Value*>& terms, int depth) {
  terms.push_back(value);
  const Instruction* sum = as(Instruction::Add, value);
  if (sum == nullptr || depth == 0) return;
  for (const Value* term : sum->operands()) collect_terms(term, terms, depth - 1);
}

// (x & 0xffff) + (x >> 16), x + (x >> 16), or x plus itself rotated by 16.
bool adds_halves(const Value* value) {
  if (as(Instruction::Add, value) != value) return false;
  llvm::SmallVector<const Value*> terms;
  collect_terms(value, terms, 2);
  return llvm::any_of(terms, [&](const Value* term) {
    const auto* high = dyn_cast<Instruction>(unmasked(term));
    if (high == nullptr) return false;
    const bool shifted = constant_operand(Instruction::LShr, high) == 16 ||
                         constant_operand(Instruction::AShr, high) == 16;
    if (!shifted && rotation_of(high) != Rotation{32, 16}) return false;
    // A pair of 16-bit fields, such as a start and a length, is read or passed as one word too.
    const Value* whole = unmasked(high->getOperand(0));
    const auto* load = dyn_cast<llvm::LoadInst>(whole);
    if (load != nullptr && is_indexed(load->getPointerOperand())) return false;
    if (isa<llvm::Argument>(whole) && high->getFunction()->getReturnType()->isVoidTy())
      return false;
    return llvm::any_of(terms, [&](const Value* low) { return unmasked(low) == whole; });
  });
}

// if (sum > 0xffff) sum -= 0xffff; or the same as (sum & 0xffff) + 1, or as sum % 0xffff.
bool subtracts_modulus(const Value* value) {
  if (constant_operand(Instruction::URem, value) == 0xffff) return true;
  const uint64_t added = constant_operand(Instruction::Add, value).value_or(0);
  if (uint32_t(added) == uint32_t(-0xffff)) return true;
  if (added != 1) return false;
  const Value* low = as(Instruction::Add, value)->getOperand(0);
  if (constant_operand(Instruction::And, low) != 0xffff || !as(Instruction::Add, unmasked(low)))
    return false;
  // The 1 is a carry only if the sum is tested for one.
  return llvm::any_of(unmasked(low)->users(), [](const Value* user) {
    return constant_operand(Instruction::ICmp, user).value_or(0) >= 0xffff ||
           constant_operand(Instruction::And, user).value_or(0) > 0xffff;
  });
}

// sum += word; sum += sum < word;
bool adds_own_carry(const Value* value) {
  const auto* carry = dyn_cast<llvm::ICmpInst>(value);
  if (carry == nullptr || !carry->isUnsigned() || constant_of(carry->getOperand(1))) return false;
  return llvm::any_of(carry->operands(), [&](const Value* side) {
    const Instruction* sum = as(Instruction::Add, unmasked(side));
    return sum != nullptr && flows_to(carry, [&](const llvm::Use& use) {
             const auto* next = llvm::cast<Instruction>(use.getUser());
             const bool joins =
                 isa<llvm::SelectInst>(next)
                     ? llvm::any_of(next->operands(),
                                    [](const Value* arm) {
                                      return constant_operand(Instruction::Add, arm) == 1;
                                    })
                     : next->getOpcode() == Instruction::Add && bare(use) == carry;
             return joins && llvm::any_of(next->operands(),
                                          [&](const Value* term) { return unmasked(term) == sum; });
           });
  });
}

bool takes_words(const Recurrence& cycle) {
  const auto is_high_byte = [](const Value* value) {
    return constant_operand(Instruction::Shl, value) == 8;
  };
  return cycle.data_bits == 16 ||
         (cycle.data_bits == 8 && llvm::any_of(cycle.inputs, [&](auto input) {
            return comes_from(input, is_high_byte, 3);
          }));
}

// even += bytes[i]; odd += bytes[i + 1]; return (even << 8) + odd;
bool sums_bytes_apart(const Body& body) {
  const auto is_lane = [](const Recurrence& cycle) {
    return cycle.only_sums() && cycle.data_bits == 8 && cycle.steps.size() == 2 &&
           cycle.is_returned();
  };
  return llvm::count_if(body.recurrences, is_lane) == 2 && !body.writes_memory() &&
         body.any([](auto value) { return constant_operand(Instruction::Shl, value) == 8; });
}

}  // namespace

void find_checksum(const Body& body, Clues& clues) {
  // A population count ends with the same fold.
  if (body.has_operand(0x33333333) || body.has_operand(0x3333333333333333)) return;
  const bool folds = body.any(adds_halves);
  const bool wraps = body.any(subtracts_modulus) || body.any(adds_own_carry);
  const bool scrambles = body.count([](const Value* value) {
    const Instruction* mix = as(Instruction::Xor, value);
    return mix == value && !constant_of(mix->getOperand(1));
  }) > 2;

  if (sums_bytes_apart(body))
    return clues.push_back(
        {"checksum", kFair, "sums a buffer's even and odd bytes, and joins them as words"});
  for (const Recurrence& cycle : body.recurrences) {
    if (cycle.data_bits == 0 || !cycle.only_sums()) continue;
    // A sum that is scaled for each byte is a hash, even if it is folded.
    if (cycle.data_bits == 8 && cycle.count(Instruction::Shl) > 0 && !takes_words(cycle)) return;
    // Fletcher's checksum folds too.
    if ((folds || wraps) && body.sums_up(cycle)) return;
    if (folds || (wraps && takes_words(cycle) && cycle.is_returned() && !body.writes_memory())) {
      return clues.push_back({"checksum", kStrong, "sums a buffer, and adds the carries back in"});
    }
    const bool averages = flows_to(cycle.steps.front(), [](const llvm::Use& use) {
      return llvm::cast<Instruction>(use.getUser())->isIntDivRem();
    });
    if (cycle.is_returned() && !averages && !body.writes_memory() &&
        (takes_words(cycle) || cycle.count(adds_own_carry) > 0)) {
      // A sum of samples has no odd byte at its end, and does not join bytes into words.
      const bool reads_bytes = body.any([](const Value* value) {
        return isa<llvm::LoadInst>(value) && bits_of(value) == 8 && is_returned(value);
      });
      clues.push_back({"checksum", reads_bytes && takes_words(cycle) ? kFair : kHint,
                       "sums a buffer in words"});
    }
  }
  if (folds && !scrambles) {
    clues.push_back({"checksum", kFair, "folds a sum's high 16 bits into its low 16"});
  } else if (wraps && body.loops.empty() && body.function.getReturnType()->isIntegerTy()) {
    clues.push_back({"checksum", kHint, "adds a sum's carry back in"});
  }
}

}  // namespace offramp
