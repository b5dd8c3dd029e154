#include "scan/evidence/mixers.h"

namespace offramp {
namespace {

// x ^ (x >> 7) ^ (x >> 17), or the like. A parity or a Gray code goes on to single bits.
bool folds_a_word(const Body& body) {
  std::vector<uint64_t> places;
  for (const Instruction* step : body.instructions) {
    const auto amount = constant_operand(Instruction::LShr, step);
    const auto is_xor = [](const Value* user) {
      return as(Instruction::Xor, user) || isa<llvm::TruncInst>(user);
    };
    if (step->isShift() && amount && llvm::all_of(step->users(), is_xor)) places.push_back(*amount);
  }
  return places.size() >= 2 && std::ranges::min(places) > 2 && body.rotations.empty() &&
         body.any([](auto value) { return as(Instruction::Xor, value); });
}

bool is_product(const Value* value) {
  return isa<llvm::BinaryOperator>(value) && hash_multiplier(value);
}

// With only some other constant added, it is a step of a generator.
bool is_large_product(const Value* value) {
  const uint64_t factor = is_product(value) ? *hash_multiplier(value) : 0;
  return factor > 1 << 24 && std::popcount(factor) > 8 &&
         llvm::any_of(value->users(), [&](const Value* user) {
           return constant_operand(Instruction::Add, user).value_or(factor) == factor;
         });
}

// (a * 31 + b) * 31 + c: a running value without its loop.
bool multiplies_again(const Value* value) {
  const auto is_alike = [&](const Value* earlier) {
    return is_product(earlier) && hash_multiplier(earlier) == hash_multiplier(value);
  };
  return is_product(value) &&
         comes_from(llvm::cast<Instruction>(value)->getOperand(0), is_alike, 2);
}

// Arithmetic has no use for the XOR of a product.
bool is_xored_product(const Value* value) {
  return is_product(value) && flows_to(value, [](const llvm::Use& use) {
           const Instruction* mix = as(Instruction::Xor, use.getUser());
           return mix != nullptr && !constant_of(mix->getOperand(1));
         });
}

}  // namespace

std::optional<uint64_t> hash_multiplier(const Value* step) {
  const std::optional<uint64_t> factor = constant_operand(Instruction::Mul, step);
  if (!factor || *factor % 2 == 0 || *factor < 5) return std::nullopt;
  // A pattern such as 0x01010101 adds up the parts of a word, or copies a byte into each. It is
  // negated where the product is subtracted.
  const auto is_pattern = [](uint64_t number) {
    return uint16_t(number) == uint16_t(number >> 16);
  };
  if (is_pattern(*factor) || is_pattern(-*factor)) return std::nullopt;
  return llvm::is_contained({45, 85, 255, 365}, *factor) ? std::nullopt : factor;
}

bool is_xor_shift(const Value* value) {
  const Instruction* mix = as(Instruction::Xor, value);
  return mix == value && llvm::any_of(mix->operands(), [&](const llvm::Use& operand) {
           const auto* shift = dyn_cast<Instruction>(bare(operand));
           return shift != nullptr && shift->isLogicalShift() &&
                  !isa<llvm::Constant>(mix->getOperand(1)) &&
                  shift->getOperand(0) == mix->getOperand(1 - operand.getOperandNo());
         });
}

void find_mixer(const Body& body, Clues& clues) {
  const bool returns = body.function.getReturnType()->isIntegerTy() && !body.writes_memory();
  // The rounds of ciphers work in place too, but they rotate.
  const bool works_in_place =
      !body.recurrences.empty() && body.rotations.empty() && body.buffer_stores() == 0;
  if (!(returns || works_in_place) || body.function.arg_empty()) return;
  // The arithmetic of calendars multiplies by large numbers too, to divide.
  const bool divides =
      body.count([](auto value) { return llvm::cast<Instruction>(value)->isIntDivRem(); }) > 1;
  if (!body.loops.empty() || divides) return;
  const size_t xor_shifts = body.count(is_xor_shift);
  const size_t products = body.count(is_large_product);
  const size_t sums = body.count([](const Value* value) {
    return as(Instruction::Add, value) == value ||
           (as(Instruction::Mul, value) == value && hash_multiplier(value));
  });
  const auto count = [&](unsigned opcode) {
    return body.count([&](const Value* value) { return as(opcode, value) == value; });
  };
  const size_t stirs =
      std::min({count(Instruction::Xor), body.count(is_shift) + body.rotations.size(),
                sums + count(Instruction::Sub)});
  if (stirs >= 4 && count(Instruction::Load) <= 2 * stirs && count(Instruction::And) <= stirs / 2) {
    clues.push_back({"hash", kFair, "stirs a few words together with shifts, sums and XORs"});
  } else if ((xor_shifts >= 2 && sums > 0) || (products > 0 && products + xor_shifts >= 2)) {
    clues.push_back({"hash", kFair, "mixes its arguments with products and XORed shifts"});
  } else if (!returns) {
    return;
  } else if (body.any(multiplies_again)) {
    clues.push_back({"hash", kFair, "multiplies a running value by one odd number for each field"});
  } else if (xor_shifts > 0 && count(Instruction::Xor) > xor_shifts &&
             body.function.arg_size() + count(Instruction::Load) >= 3 &&
             count(Instruction::And) < 4 && body.instructions.size() < 60) {
    clues.push_back({"hash", kFair, "XORs several fields together, and folds the result"});
  } else if (products > 0 && body.instructions.size() < 40) {
    clues.push_back({"hash", kHint, "multiplies its argument by a large odd number"});
  } else if (body.any(is_xored_product) && body.instructions.size() < 60) {
    clues.push_back({"hash", kHint, "XORs products of its fields"});
  } else if (folds_a_word(body) && body.instructions.size() < 30) {
    clues.push_back({"hash", kHint, "XORs the parts of a word together"});
  }
}

}  // namespace offramp
