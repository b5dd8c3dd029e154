// A CRC is a recurrence that is linear over GF(2): only XORs, shifts, masks and linear tables lie
// on it. One that takes in no data is a random number generator or a scrambler.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GlobalVariable.h>

#include "scan/evidence/body.h"
#include "scan/evidence/tables.h"

namespace offramp {
namespace {

bool shifts_by(const Recurrence& cycle, uint64_t places) {
  return cycle.count([&](const Value* step) {
    const auto rotation = rotation_of(step);
    if (rotation) return rotation->left == places || rotation->bits - rotation->left == places;
    return is_shift(step) && constant_of(llvm::cast<Instruction>(step)->getOperand(1)) == places;
  }) > 0;
}

// `0 - bit` and `bit - 1` only spread one bit over a word, and `bit * P` only chooses.
bool is_true_arithmetic(const Value* step) {
  const auto* operation = dyn_cast<llvm::BinaryOperator>(step);
  if (operation == nullptr || operation->isBitwiseLogicOp() || operation->isShift()) return false;
  return llvm::none_of(operation->operands(), [](const Value* operand) {
    return constant_operand(Instruction::And, operand) == 1 || bits_of(bare(operand)) == 1 ||
           constant_operand(Instruction::LShr, operand) == bits_of(bare(operand)) - 1;
  });
}

bool feeds_back_a_bit(const Recurrence& cycle) {
  const size_t spreads = cycle.count(Instruction::AShr) + cycle.count(Instruction::Sub) +
                         cycle.count(Instruction::Add) + cycle.count(Instruction::Mul);
  return shifts_by(cycle, 1) && (cycle.chooses || spreads > 0 || !cycle.lookups.empty());
}

bool fills_a_table(const Recurrence& cycle) {
  const auto is_entry = [](const llvm::Use& use) {
    const auto* store = dyn_cast<llvm::StoreInst>(use.getUser());
    return store != nullptr && use.getOperandNo() == 0 && is_indexed(store->getPointerOperand());
  };
  const auto is_counter = [](const Value* value) { return isa<llvm::PHINode>(value); };
  return llvm::any_of(cycle.inputs, [&](auto input) { return comes_from(input, is_counter, 2); }) &&
         cycle.count([&](const Value* step) { return flows_to(step, is_entry); }) > 0;
}

void find_bitwise(const Body& body, const Recurrence& cycle, Clues& clues) {
  const bool aes_field = body.has_operand(0x1b) || body.has_operand(0x11b);
  const bool is_aes_product = aes_field && cycle.data_bits <= 8 && !body.has_literal(8);
  if (cycle.data_bits > 0 && !is_aes_product) {
    clues.push_back(
        {"crc", cycle.in_loop ? kStrong : kFair,
         "shifts a register that takes in data, and XORs a polynomial when a bit falls off"});
  } else if (cycle.in_loop && !aes_field && fills_a_table(cycle)) {
    clues.push_back({"crc", kFair, "fills a table by shifting and XORing a polynomial"});
  } else if (cycle.in_loop && !aes_field) {
    // Its caller may have mixed a byte in, as in crc = step(crc ^ byte).
    const bool could_be_a_step = cycle.is_returned() && !body.writes_memory();
    clues.push_back({"crc", could_be_a_step ? kHint : kTrace,
                     "shifts a register, and XORs a polynomial when a bit falls off"});
  }
}

void find_tabled(const Recurrence& cycle, Clues& clues) {
  const Value* object = getUnderlyingObject(cycle.lookups.front()->getPointerOperand());
  const auto* table = dyn_cast<llvm::GlobalVariable>(object);
  const std::vector<uint64_t> entries = table != nullptr && table->hasInitializer()
                                            ? flatten(*table->getInitializer()).values
                                            : std::vector<uint64_t>();
  const char* why = "XORs a register with a table entry that the register and the data choose";
  if (llvm::any_of(entries, [](uint64_t entry) { return entry != 0; })) {
    const size_t size = entries.size() >= 256 ? 256 : 16;
    if (entries.size() >= size && is_linear(std::span(entries).first(size))) {
      clues.push_back({"crc", kHint, why});
    } else if (entries.size() == 256 && cycle.lookups.size() == 1 && cycle.is_returned()) {
      clues.push_back({"hash", kFair, "passes a running value and each byte through a table"});
    }
    return;
  }
  const bool bytewise = cycle.data_bits == 8 || cycle.lookups.size() == 1;
  const bool shifted = shifts_by(cycle, 8) || shifts_by(cycle, 4);
  clues.push_back({"crc", shifted && (bytewise || cycle.is_returned()) ? kFair : kHint, why});
}

}  // namespace

void find_crc(const Body& body, Clues& clues) {
  for (const Recurrence& cycle : body.recurrences) {
    if (cycle.count(Instruction::Xor) == 0 || cycle.count(is_true_arithmetic) > 0) continue;
    if (cycle.count(Instruction::Call) >
        cycle.count([](auto step) { return isa<llvm::IntrinsicInst>(step); })) {
      continue;
    }
    if (feeds_back_a_bit(cycle) && cycle.lookups.size() <= 1) {
      find_bitwise(body, cycle, clues);
    } else if (cycle.data_bits == 0) {
      continue;
    } else if (!cycle.lookups.empty()) {
      find_tabled(cycle, clues);
    } else if (cycle.count(is_shift) >= 3 && cycle.count(Instruction::Xor) >= 3) {
      // A sparse polynomial, such as x^16 + x^12 + x^5 + 1, needs no table.
      const bool ccitt = shifts_by(cycle, 4) && (shifts_by(cycle, 8) || shifts_by(cycle, 5)) &&
                         cycle.steps.size() < 40 && cycle.data_bits == 8;
      clues.push_back(
          {"crc", ccitt ? kFair : kTrace, "XORs shifted copies of a register that takes in data"});
    }
  }
}

}  // namespace offramp
