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

// (x & 0xffff) + (x >> 16), x + (x >> 16), or x plus itself rotated, for halves of any width.
bool adds_halves(const Value* value, unsigned half) {
  if (as(Instruction::Add, value) != value) return false;
  llvm::SmallVector<const Value*> terms;
  collect_terms(value, terms, 2);
  // A hash may add up each byte of a word.
  const auto is_second_byte = [](const Value* term) {
    return constant_operand(Instruction::LShr, unmasked(term)) == 8;
  };
  if (llvm::any_of(terms, is_second_byte)) return false;
  return llvm::any_of(terms, [&](const Value* term) {
    const auto* high = dyn_cast<Instruction>(unmasked(term));
    if (high == nullptr) return false;
    const bool shifted = constant_operand(Instruction::LShr, high) == half ||
                         constant_operand(Instruction::AShr, high) == half;
    if (!shifted && rotation_of(high) != Rotation{2 * half, half}) return false;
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
  // A test of a range subtracts too, but only to compare.
  if (uint32_t(added) == uint32_t(-0xffff))
    return !llvm::all_of(bare(value)->users(), llvm::IsaPred<llvm::ICmpInst>);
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

// Whether `carry` says that `sum` has overflowed: sum < word, or sum against 0xffff or 0xfffe.
bool is_carry_of(const Value* carry, const Value* sum) {
  const auto* test = dyn_cast<llvm::ICmpInst>(carry);
  const Instruction* addition = as(Instruction::Add, sum);
  if (test == nullptr || test->isEquality() || addition == nullptr) return false;
  return llvm::any_of(test->operands(), [&](const llvm::Use& side) {
    const Value* bound = test->getOperand(1 - side.getOperandNo());
    const auto is_bound = [&](const Value* term) { return unmasked(term) == unmasked(bound); };
    return unmasked(side) == sum && (constant_of(bound).value_or(0) / 2 == 0xffff / 2 ||
                                     llvm::any_of(addition->operands(), is_bound));
  });
}

// sum += word; sum += sum < word; A long number's carry goes to the next word instead.
bool adds_own_carry(const Value* value) {
  if (const auto* choice = dyn_cast<llvm::SelectInst>(value)) {
    return llvm::any_of(choice->operands(), [&](const Value* arm) {
      return constant_operand(Instruction::Add, arm) == 1 &&
             is_carry_of(choice->getCondition(),
                         unmasked(as(Instruction::Add, arm)->getOperand(0)));
    });
  }
  const Instruction* total = as(Instruction::Add, value);
  return total == value && llvm::any_of(total->operands(), [&](const llvm::Use& carry) {
           return is_carry_of(bare(carry), unmasked(total->getOperand(1 - carry.getOperandNo())));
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

bool reads_a_word(const Value* input) {
  return comes_from(input, [](const Value* value) {
    const auto* load = dyn_cast<llvm::LoadInst>(value);
    return load != nullptr && bits_of(load) == 16 && is_indexed(load->getPointerOperand());
  });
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
  // A hash folds a long word once. Only a sum that must lose no carry is folded again.
  const bool folds = body.any([](auto value) { return adds_halves(value, 16); }) ||
                     (body.count([](auto value) { return adds_halves(value, 32); }) >= 2 &&
                      body.count([](auto value) { return as(Instruction::Mul, value); }) == 0);
  const bool wraps = body.any(subtracts_modulus) || body.any(adds_own_carry);
  const bool scrambles = body.count([](const Value* value) {
    const Instruction* mix = as(Instruction::Xor, value);
    return mix == value && !constant_of(mix->getOperand(1));
  }) > 2;

  if (sums_bytes_apart(body))
    return clues.push_back(
        {"checksum", kFair, "sums a buffer's even and odd bytes, and joins them as words"});
  for (const Recurrence& cycle : body.recurrences) {
    if (!cycle.only_sums()) continue;
    const bool carries = cycle.count(adds_own_carry) + cycle.count(subtracts_modulus) > 0;
    // A word that is chosen, as by a test for the last odd byte, is no data to the recurrence.
    const bool carries_words =
        carries && (takes_words(cycle) || llvm::any_of(cycle.inputs, reads_a_word));
    if (cycle.data_bits == 0 && !carries_words) continue;
    // A sum that is scaled for each byte is a hash, even if it is folded.
    if (cycle.data_bits == 8 && cycle.count(Instruction::Shl) > 0 && !takes_words(cycle)) return;
    // Fletcher's checksum folds too.
    if ((folds || wraps) && body.sums_up(cycle)) return;
    // A parser's many fields add up bytes too, so only a small function may keep its sum in one.
    const bool is_result =
        body.writes_memory()
            ? cycle.is_handed_back() && body.buffer_stores() == 0 && body.instructions.size() < 60
            : cycle.is_returned();
    if (folds || carries_words || (wraps && takes_words(cycle) && is_result)) {
      return clues.push_back({"checksum", kStrong, "sums a buffer, and adds the carries back in"});
    }
    const bool averages = flows_to(cycle.steps.front(), [](const llvm::Use& use) {
      return llvm::cast<Instruction>(use.getUser())->isIntDivRem();
    });
    if (!is_result || averages || cycle.count(Instruction::Shl) > 0 ||
        !(takes_words(cycle) || carries))
      continue;
    // A sum of samples has no odd byte at its end, and does not join bytes into words.
    const bool reads_bytes = body.any([&](const Value* value) {
      return isa<llvm::LoadInst>(value) && bits_of(value) == 8 &&
             (is_returned(value) || (cycle.data_bits == 8 && body.depth_of(value) > 0));
    });
    if (reads_bytes || cycle.is_returned())
      clues.push_back(
          {"checksum", reads_bytes || carries ? kFair : kHint, "sums a buffer in words"});
  }
  if (folds && !scrambles) {
    clues.push_back({"checksum", kFair, "folds a sum's high half into its low half"});
  } else if (wraps && body.loops.empty() && body.instructions.size() < 60) {
    clues.push_back({"checksum", kHint, "adds a sum's carry back in"});
  }
}

}  // namespace offramp
