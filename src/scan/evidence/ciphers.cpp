// AES and DES without their tables: by their field's arithmetic, as logic circuits, or by how they
// move bits and bytes about.

#include <llvm/Analysis/ValueTracking.h>

#include <map>

#include "scan/evidence/body.h"

namespace offramp {
namespace {

size_t count_gates(const Body& body, unsigned opcode) {
  return body.count([&](const Value* value) {
    return as(opcode, value) == value && !constant_operand(opcode, value);
  });
}

void find_aes_arithmetic(const Body& body, Clues& clues) {
  const bool doubles =
      body.any([](auto value) { return constant_operand(Instruction::Shl, value) == 1; });
  const bool reduces = body.any([](const Value* value) {
    const auto* step = llvm::cast<Instruction>(value);
    return (step->isBitwiseLogicOp() || isa<llvm::SelectInst>(step) ||
            as(Instruction::Mul, step)) &&
           llvm::any_of(step->operands(), [](const Value* operand) {
             return repeats_byte(constant_of(operand), 0x1b) || constant_of(operand) == 0x11b;
           });
  });
  const size_t xors = body.count([](auto value) { return as(Instruction::Xor, value) == value; });
  // CMAC doubles a whole block, by 0x87 or, for 64 bits, by 0x1b.
  if (doubles && reduces && xors > 0 && !body.has_literal(0x87)) {
    clues.push_back({"aes", kHint, "doubles in AES's field, x^8 + x^4 + x^3 + x + 1"});
    if (xors >= 12)
      clues.push_back({"aes", kTrace, "mixes bytes with many XORs, as MixColumns does"});
  }
  if ((body.xors_with(0x63) || (body.has_literal(0x63) && body.instructions.size() < 60)) &&
      xors >= 2 && body.count(is_shift) + body.rotations.size() > 0) {
    clues.push_back({"aes", kHint, "applies the affine map of AES's S-box, with 0x63"});
  }
}

// times(a, 14) ^ times(b, 11) ^ times(c, 13) ^ times(d, 9), or the same by 2 and 3.
bool mixes_by_calls(const Body& body) {
  std::set<uint64_t> factors;
  for (const Instruction* instruction : body.instructions) {
    const auto* call = dyn_cast<llvm::CallInst>(instruction);
    if (call == nullptr || call->arg_size() != 2 || isa<llvm::IntrinsicInst>(call)) continue;
    for (const unsigned side : {0, 1}) {
      const uint64_t factor = constant_of(call->getArgOperand(side)).value_or(1);
      if (factor != 1 && is_text_byte(call->getArgOperand(1 - side))) factors.insert(factor);
    }
  }
  return count_gates(body, Instruction::Xor) >= 3 &&
         (factors == std::set<uint64_t>{14, 11, 13, 9} || factors == std::set<uint64_t>{2, 3});
}

// GCM's hash lies beside AES and shifts as a CRC does, but its field's polynomial is its own.
bool is_ghash(const Body& body) {
  const auto has = [&](uint64_t number) { return body.has_operand(number); };
  const bool halves = body.any([](const Value* value) {
    const auto rotation = rotation_of(value);
    return constant_operand(Instruction::LShr, value) == 1 ||
           (rotation && rotation->left == rotation->bits - 1);
  });
  return halves && body.any([](auto value) { return as(Instruction::Xor, value); }) &&
         (body.xors_with(0xe1) || has(0xe1000000) || has(0xe100000000000000));
}

// The small circuits for the S-box, after Canright and after Boyar and Peralta, all invert in a
// tower of fields, which takes 32 to 36 ANDs. The rest of a round adds only XORs and shifts.
bool is_aes_circuit(const Body& body) {
  const size_t ands = count_gates(body, Instruction::And);
  const size_t sums = count_gates(body, Instruction::Add);
  return ands >= 30 && ands <= 36 && count_gates(body, Instruction::Xor) >= 2 * ands && sums < 4;
}

// ShiftRows or its inverse, written out as moves within a state that is kept by rows or by columns.
bool shifts_rows(const Body& body) {
  const llvm::DataLayout& layout = body.function.getDataLayout();
  std::map<int64_t, int64_t> origins;
  for (const Instruction* instruction : body.instructions) {
    const auto* store = dyn_cast<llvm::StoreInst>(instruction);
    const auto* load = store ? dyn_cast<llvm::LoadInst>(store->getValueOperand()) : nullptr;
    if (load == nullptr || bits_of(load) < 8) continue;
    const auto cell = [&](const Value* address) {
      int64_t offset = 0;
      GetPointerBaseWithConstantOffset(address, offset, layout);
      return offset / (bits_of(load) / 8);
    };
    origins[cell(store->getPointerOperand())] = cell(load->getPointerOperand());
  }
  const auto moves = [&](int row_step, int column_step, int turn) {
    return llvm::all_of(llvm::seq(4, 16), [&](int i) {
      const int row = i / 4;
      const auto origin = origins.find(row * row_step + i % 4 * column_step);
      return origin != origins.end() &&
             origin->second == row * row_step + (i + turn * row) % 4 * column_step;
    });
  };
  return moves(4, 1, 1) || moves(4, 1, 3) || moves(1, 4, 1) || moves(1, 4, 3);
}

// t = ((left >> distance) ^ right) & mask, which exchanges bits of two words.
bool swaps_bits(const Body& body, uint64_t distance, uint32_t mask) {
  return body.any([&](const Value* value) {
    const auto kept = uint32_t(constant_operand(Instruction::And, value).value_or(0));
    if (kept != mask && kept != ~mask) return false;
    const Instruction* difference =
        as(Instruction::Xor, as(Instruction::And, value)->getOperand(0));
    return difference != nullptr && llvm::any_of(difference->operands(), [&](const Value* side) {
             const auto rotation = rotation_of(bare(side));
             return constant_operand(Instruction::LShr, side) == distance ||
                    constant_operand(Instruction::Shl, side) == distance ||
                    (rotation && rotation->left != 0);
           });
  });
}

// Each of DES's eight S-boxes takes six bits, and their outputs are joined.
size_t six_bit_lookups(const Body& body) {
  return body.count([](const Value* value) {
    const auto is_six_bits = [](const Value* index) {
      const uint64_t mask = constant_operand(Instruction::And, index).value_or(0);
      return mask == 0x3f || mask == 0xfc || constant_operand(Instruction::LShr, index) == 26;
    };
    const auto* load = dyn_cast<llvm::LoadInst>(value);
    return load != nullptr && bits_of(load) >= 32 &&
           comes_from(load->getPointerOperand(), is_six_bits, 2) &&
           llvm::any_of(load->users(), [](const Value* user) {
             return as(Instruction::Xor, user) || as(Instruction::Or, user);
           });
  });
}

bool rotates_28_bits(const Body& body) {
  const bool wraps = body.any([](const Value* value) {
    const Instruction* shift = as(Instruction::LShr, value);
    if (shift == nullptr) return false;
    const Instruction* rest = as(Instruction::Sub, shift->getOperand(1));
    const auto amount = constant_of(rest ? rest->getOperand(0) : shift->getOperand(1));
    return rest ? amount == 28 : amount == 26 || amount == 27;
  });
  return wraps && body.has_literal(0x0fffffff) && !body.loops.empty();
}

bool is_tea(const Body& body) {
  const auto shifts = [&](unsigned opcode, uint64_t places) {
    return body.count([&](auto value) { return constant_operand(opcode, value) == places; }) >= 2;
  };
  return (body.has_literal(0x9e3779b9) || body.has_literal(0x61c88647)) &&
         shifts(Instruction::Shl, 4) && shifts(Instruction::LShr, 5) &&
         !body.function.getReturnType()->isIntegerTy(32);
}

}  // namespace

void find_ciphers(const Body& body, Clues& clues) {
  find_aes_arithmetic(body, clues);
  if (mixes_by_calls(body))
    clues.push_back({"aes", kFair, "XORs products by the factors of AES's MixColumns"});
  if (is_ghash(body)) clues.push_back({kNone, kHint, "halves in the field of GCM's hash"});
  if (is_aes_circuit(body))
    clues.push_back({"aes", kFair, "is a circuit of the size of AES's bit-sliced S-box"});
  if (shifts_rows(body))
    clues.push_back({"aes", kFair, "turns each row of a 4 by 4 state by its number, as AES does"});
  if (swaps_bits(body, 4, 0x0f0f0f0f) && swaps_bits(body, 2, 0x33333333) &&
      swaps_bits(body, 8, 0x00ff00ff)) {
    clues.push_back(
        {"des", kFair, "exchanges bits between words as DES's initial permutation does"});
  }
  if (six_bit_lookups(body) >= 7)
    clues.push_back({"des", kFair, "joins look-ups by six bits each, as a round of DES does"});
  if (is_tea(body))
    clues.push_back({kNone, kStrong, "shifts by 4 and 5 and sums the golden ratio, as TEA does"});
  if (rotates_28_bits(body))
    clues.push_back({"des", kFair, "rotates 28-bit halves of a key, as DES does"});
}

}  // namespace offramp
