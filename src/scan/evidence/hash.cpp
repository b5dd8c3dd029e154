// A non-cryptographic hash stirs data into a running value with products, or with sums, XORs and
// shifts together, and returns the value. A random number generator stirs too but takes in no
// data; a number parser takes in data but multiplies by a radix.

#include <fmt/format.h>

#include "scan/evidence/mixers.h"

namespace offramp {
namespace {

constexpr uint64_t kAdlerModulus = 65521;

// A state in memory is stirred at each call, and has nothing to take in.
bool is_generator(const Recurrence& cycle) {
  const auto is_large = [](const Value* step) {
    const auto added = uint32_t(constant_operand(Instruction::Add, step).value_or(0));
    return hash_multiplier(step).value_or(0) > 1 << 14 || std::min(added, -added) > 1 << 24;
  };
  const bool is_linear = cycle.count(is_xor_shift) > 0 && cycle.count(Instruction::Xor) >= 3 &&
                         cycle.count(Instruction::Add) + cycle.count(Instruction::Mul) == 0;
  const bool mixes_in =
      cycle.count(Instruction::Xor) > 0 &&
      llvm::any_of(cycle.inputs, [](auto input) { return input->getType()->isIntegerTy(); });
  return cycle.data_bits == 0 && !mixes_in && cycle.count(Instruction::Load) > 0 &&
         (cycle.count(is_large) > 0 || is_linear);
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
  // It may be kept below a modulus by a remainder, a subtraction or a fold.
  const auto reduces = [](const Value* step) {
    const uint32_t taken = -constant_operand(Instruction::Add, step).value_or(0);
    return taken == 0xff || taken == 0xffff || taken == kAdlerModulus || is_remainder(step) ||
           constant_operand(Instruction::LShr, step) == 16;
  };
  const auto is_byte = [](const Value* input) { return is_looked_up_from(input, is_text_byte, 1); };
  const bool is_modular = sum.data_bits > 0 && sum.count(reduces) > 0;
  return sum.only_sums() && (is_modular || (!sum.chooses && llvm::any_of(sum.inputs, is_byte))) &&
         body.sums_up(sum);
}

// a += in - out; b += a - size * out; Both sums take in the same byte, and one takes in the other.
bool rolls_a_window(const Body& body) {
  if (body.repeats || body.instructions.size() >= 60) return false;
  const auto takes = [](const Recurrence& sum, ValueTest test) {
    return sum.count(Instruction::Add) + sum.count(Instruction::Sub) > 0 && !sum.chooses &&
           llvm::any_of(sum.inputs, [&](auto input) {
             return input->getType()->isIntegerTy() && comes_from(input, test, 4);
           });
  };
  for (const Recurrence& first : body.recurrences) {
    const auto is_first = [&](const Value* value) { return first.includes(value); };
    const auto is_its_byte = [&](const Value* byte) {
      return bits_of(byte) == 8 && is_datum(byte) &&
             takes(first, [&](auto other) { return other == byte; });
    };
    for (const Recurrence& second : body.recurrences) {
      if (&second != &first && takes(second, is_first) && takes(second, is_its_byte)) return true;
    }
  }
  return false;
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
  return body.has_literal('0') &&
         (body.has_literal('9') || body.has_literal(10) || body.has_operand(uint32_t(-'0')));
}

bool is_number_parser(const Body& body) {
  const auto scales_by_radix = [](const Value* step) {
    return constant_operand(Instruction::Mul, step) == 10 ||
           constant_operand(Instruction::Shl, step) == 4;
  };
  return reads_digits(body) && body.instructions.size() < 40 && !body.writes_memory() &&
         llvm::any_of(
             body.recurrences,
             [&](const Recurrence& number) {
               return number.count(scales_by_radix) > 0 && number.count(Instruction::Xor) == 0 &&
                      number.is_returned();
             });
}

}  // namespace

void find_hash(const Body& body, Clues& clues) {
  if (body.function.arg_size() <= 1 && !body.function.getReturnType()->isVoidTy() &&
      !body.repeats && llvm::any_of(body.recurrences, is_generator))
    return clues.push_back(
        {kNone, kHint, "stirs a state that takes in no data, as a generator does"});
  if (is_number_parser(body))
    return clues.push_back({kNone, kHint, "reads the digits of a number"});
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
    // The rounds of a cipher or a digest stir much longer, and do not multiply.
    const bool is_rounds =
        cycle.steps.size() > 24 && cycle.count(Instruction::Mul) == 0 && !cycle.is_returned();
    clues.push_back({"hash", is_rounds ? kTrace : whole_job ? kFair : kHint, *why});
    if (!cycle.in_loop) find_mixer(body, clues);
    return;
  }
  if (llvm::any_of(body.recurrences, folds_bytes) && !body.writes_memory() && !reads_digits(body))
    clues.push_back({"hash", kTrace, "folds the bytes of a buffer into a number"});
  if (rolls_a_window(body))
    clues.push_back({"hash", kFair, "rolls a sum, and a sum of sums, along a window"});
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
