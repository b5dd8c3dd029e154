// A non-cryptographic hash stirs data into a running value with products, or with sums, XORs and
// shifts together, and returns the value. A random number generator stirs too but takes in no
// data; a number parser takes in data but multiplies by a radix.

#include <fmt/format.h>

#include "scan/evidence/body.h"

namespace offramp {
namespace {

constexpr uint64_t kAdlerModulus = 65521;

// The multiplier of a step, unless it is a radix or a unit of time.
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

// x ^ (x >> n)
bool is_xor_shift(const Value* value) {
  const Instruction* mix = as(Instruction::Xor, value);
  return mix == value && llvm::any_of(mix->operands(), [&](const llvm::Use& operand) {
           const Instruction* shift = as(Instruction::LShr, operand);
           return shift != nullptr &&
                  shift->getOperand(0) == mix->getOperand(1 - operand.getOperandNo());
         });
}

bool is_large_product(const Value* value) {
  const uint64_t factor = isa<llvm::BinaryOperator>(value) ? hash_multiplier(value).value_or(0) : 0;
  return factor > 1 << 24 && std::popcount(factor) > 8;
}

std::optional<std::string> how_it_stirs(const Recurrence& cycle) {
  // A moving average scales down again.
  if (cycle.count(Instruction::SDiv) + cycle.count(Instruction::UDiv) > 0) return std::nullopt;
  const bool shrinks = cycle.count(Instruction::LShr) + cycle.count(Instruction::AShr) > 0 &&
                       cycle.count(Instruction::Xor) == 0;
  for (const Instruction* step : cycle.steps) {
    if (const auto factor = hash_multiplier(step); factor && (!shrinks || *factor >= 256)) {
      return fmt::format("multiplies a running value by {:#x} and mixes in data", *factor);
    }
  }
  const size_t rotations = cycle.count([](auto step) { return rotation_of(step).has_value(); });
  const size_t shifts = cycle.count([](const Value* step) {
    return is_shift(step) && constant_of(llvm::cast<Instruction>(step)->getOperand(1));
  });
  const size_t sums = cycle.count(Instruction::Add) + cycle.count(Instruction::Sub);
  const size_t xors = cycle.count(Instruction::Xor);
  const auto is_no_radix = [](const Value* step) {
    return as(Instruction::Shl, step) == step &&
           constant_operand(Instruction::Shl, step).value_or(0) - 3 > 1;
  };
  const bool scales = cycle.count(is_no_radix) > 0 && sums >= 2 &&
                      cycle.count(Instruction::LShr) == 0 && !cycle.chooses;
  const bool scrambles_data = llvm::any_of(
      cycle.inputs, [](const Value* input) { return hash_multiplier(input).value_or(0) > 1000; });
  const bool spreads = cycle.count(is_no_radix) > 0 && xors >= 2 && !cycle.chooses &&
                       cycle.count(Instruction::LShr) == 0;
  const bool rotates_by_data = cycle.count(Instruction::Shl) > 0 &&
                               cycle.count(Instruction::LShr) > 0 && shifts == 0 && xors > 0;
  if (scales || spreads || rotates_by_data || (scrambles_data && xors > 0) ||
      (shifts > 0 && sums > 0 && xors > 0) || (rotations > 0 && sums + xors > 0)) {
    return "stirs data into a running value with shifts, sums and XORs";
  }
  return std::nullopt;
}

// Toeplitz's hash, which network cards use to spread flows: for each bit of the data that is set,
// XOR a window that slides along the key.
bool sums_a_sliding_window(const Body& body, const Recurrence& sum) {
  if (sum.count(Instruction::Xor) != 1 || sum.count(is_shift) > 0 || !sum.is_returned())
    return false;
  const auto steers = [](const Value* input) { return comes_from(input, is_bit_pick, 3); };
  return llvm::any_of(sum.inputs, steers) &&
         llvm::any_of(body.recurrences, [&](const Recurrence& window) {
           const auto is_window = [&](const Value* value) { return window.includes(value); };
           return window.count(Instruction::Shl) > 0 && window.count(Instruction::Or) > 0 &&
                  window.count(Instruction::Xor) == 0 && llvm::any_of(sum.inputs, [&](auto input) {
                    return comes_from(input, is_window, 1);
                  });
         });
}

// By XORs or sums, and not as the digits of a number.
bool folds_bytes(const Recurrence& cycle) {
  const auto is_of_a_byte = [](const Value* input) {
    return is_looked_up_from(input, is_text_byte);
  };
  const auto is_radix = [](const Value* step) {
    return constant_operand(Instruction::Mul, step) == 10 || as(Instruction::Or, step) == step;
  };
  return cycle.in_loop && cycle.lookups.empty() && cycle.is_returned() && !cycle.chooses &&
         cycle.count(is_radix) == 0 && llvm::any_of(cycle.inputs, is_of_a_byte);
}

// a += byte; b += a; as in Fletcher's and Adler's sums, and rolling hashes.
bool sums_its_sums(const Body& body, const Recurrence& sum) {
  const auto is_byte = [](const Value* input) { return comes_from(input, is_text_byte, 1); };
  return sum.only_sums() && !sum.chooses && llvm::any_of(sum.inputs, is_byte) && body.sums_up(sum);
}

// return something % buckets, or & (buckets - 1).
bool picks_a_bucket(const Value* value) {
  const auto is_count = [](const Instruction* cut, uint64_t least) {
    return cut != nullptr && constant_of(cut->getOperand(1)).value_or(least) >= least;
  };
  const Instruction* masked = as(Instruction::And, value);
  const uint64_t mask = constant_operand(Instruction::And, value).value_or(0x1f);
  const bool keeps_low_bits = is_count(masked, 0x1f) && llvm::isMask_64(mask) && mask != 0xff &&
                              mask != 0xffff && mask != 0xffffffff;
  const bool divides = is_remainder(value) && is_count(llvm::cast<Instruction>(value), 11);
  const auto is_result = [](const llvm::Use& use) {
    return isa<llvm::ReturnInst>(use.getUser()) ||
           (isa<llvm::PHINode, llvm::CastInst>(use.getUser()) &&
            llvm::any_of(use.getUser()->users(), llvm::IsaPred<llvm::ReturnInst>));
  };
  return (keeps_low_bits || divides) && llvm::any_of(value->uses(), is_result);
}

bool reads_digits(const Body& body) {
  return body.has_literal('0') && (body.has_literal('9') || body.has_literal(10));
}

// Without a loop: a finaliser, or a hash of a few fields.
void find_mixer(const Body& body, Clues& clues) {
  if (!body.function.getReturnType()->isIntegerTy() || body.function.arg_empty()) return;
  // The arithmetic of calendars multiplies by large numbers too, to divide.
  const bool divides =
      body.count([](auto value) { return llvm::cast<Instruction>(value)->isIntDivRem(); }) > 1;
  if (body.writes_memory() || !body.loops.empty() || divides) return;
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
  } else if (xor_shifts > 0 && count(Instruction::Xor) > xor_shifts &&
             body.function.arg_size() + count(Instruction::Load) >= 3 &&
             body.instructions.size() < 60) {
    clues.push_back({"hash", kFair, "XORs several fields together, and folds the result"});
  } else if (products > 0 && body.instructions.size() < 40) {
    clues.push_back({"hash", kHint, "multiplies its argument by a large odd number"});
  }
}

}  // namespace

void find_hash(const Body& body, Clues& clues) {
  const auto reduces = [](const Value* value) {
    const uint64_t taken = constant_operand(Instruction::Add, value).value_or(0);
    return uint32_t(-taken) == kAdlerModulus || is_remainder(value);
  };
  if (body.has_literal(kAdlerModulus) && body.any(reduces) &&
      body.count([](auto value) { return as(Instruction::Add, value); }) > 1) {
    clues.push_back({"hash", kFair, "keeps sums modulo 65521, as Adler-32 does", true});
  }
  for (const Recurrence& cycle : body.recurrences) {
    if (sums_a_sliding_window(body, cycle)) {
      return clues.push_back(
          {"hash", kFair,
           "XORs a sliding window of a key for each bit of data, as Toeplitz's hash does"});
    }
    if (cycle.data_bits == 0 || !cycle.lookups.empty()) continue;
    if (cycle.count(Instruction::GetElementPtr) > 0) continue;
    const std::optional<std::string> why = how_it_stirs(cycle);
    if (!why) continue;
    const bool whole_job = cycle.in_loop && cycle.is_returned() && body.buffer_stores() == 0;
    return clues.push_back({"hash", whole_job ? kFair : kHint, *why});
  }
  if (llvm::any_of(body.recurrences, folds_bytes) && !body.writes_memory() && !reads_digits(body))
    clues.push_back({"hash", kTrace, "folds the bytes of a buffer into a number"});
  if (llvm::any_of(body.recurrences, [&](auto& sum) { return sums_its_sums(body, sum); })) {
    clues.push_back({"hash", body.buffer_stores() == 0 ? kFair : kHint,
                     "sums bytes, and sums those sums, as Fletcher and Adler do"});
  }
  const bool mixes =
      llvm::any_of(body.recurrences, [](auto& cycle) { return cycle.data_bits > 0; }) ||
      body.any([](auto value) { return as(Instruction::Xor, value) != nullptr; }) ||
      body.count([](auto value) { return as(Instruction::Add, value) == value; }) > 2;
  if (mixes && !body.writes_memory() && body.any(picks_a_bucket))
    clues.push_back({"hash", kHint, "folds its data into the number of a bucket"});
  find_mixer(body, clues);
}

}  // namespace offramp
