#include "scan/evidence/values.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>

#include <bit>

namespace offramp {
namespace {

// Bounds each search, so that an unrolled cipher costs no more for each value than other code.
constexpr size_t kMostVisits = 48;

bool only_computes(const Value* value) {
  const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(value);
  return isa<llvm::BinaryOperator, llvm::CastInst, llvm::SelectInst, llvm::PHINode,
             llvm::FreezeInst, llvm::ExtractValueInst>(value) ||
         (intrinsic != nullptr && intrinsic->doesNotAccessMemory());
}

// A pointer that is loaded from a field is named by the field, so that two loads of it agree.
using Buffer = std::pair<const Value*, int64_t>;

llvm::SmallVector<Buffer> buffers_of(const Value* address) {
  llvm::SmallVector<const Value*> objects;
  llvm::getUnderlyingObjects(address, objects);
  llvm::SmallVector<Buffer> buffers;
  for (const Value* object : objects) {
    if (isa<llvm::ConstantData>(object)) continue;
    Buffer buffer(object, -1);
    if (const auto* load = dyn_cast<llvm::LoadInst>(object)) {
      buffer.first = llvm::GetPointerBaseWithConstantOffset(load->getPointerOperand(),
                                                            buffer.second, load->getDataLayout());
    }
    buffers.push_back(buffer);
  }
  return buffers;
}

// asm("roll %2, %0"), or one half of a rotation of vectors by SSE's shifts.
std::optional<Rotation> machine_rotation(const llvm::CallBase& call) {
  const llvm::StringRef text = machine_text(call).ltrim();
  const auto amount = call.arg_size() == 2 ? constant_of(call.getArgOperand(1)) : std::nullopt;
  const unsigned bits = bits_of(&call);
  if (!amount || *amount >= bits) return std::nullopt;
  if (text.starts_with("rol") || text.contains(".pslli.")) return Rotation{bits, unsigned(*amount)};
  if (text.starts_with("ror")) return Rotation{bits, bits - unsigned(*amount)};
  return std::nullopt;
}

}  // namespace

llvm::StringRef machine_text(const Instruction& instruction) {
  const auto* call = dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr) return "";
  if (const auto* code = dyn_cast<llvm::InlineAsm>(call->getCalledOperand())) {
    return code->getAsmString();
  }
  return isa<llvm::IntrinsicInst>(call) ? call->getCalledFunction()->getName() : "";
}

std::optional<uint64_t> constant_of(const Value* value) {
  const auto* constant = dyn_cast<llvm::Constant>(value);
  if (constant != nullptr && constant->getType()->isVectorTy())
    constant = constant->getSplatValue();
  const auto* integer = llvm::dyn_cast_or_null<llvm::ConstantInt>(constant);
  return integer == nullptr ? std::nullopt : integer->getValue().tryZExtValue();
}

const Value* bare(const Value* value) {
  while (isa<llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst, llvm::FreezeInst>(value)) {
    value = llvm::cast<Instruction>(value)->getOperand(0);
  }
  return value;
}

const Value* unmasked(const Value* value) {
  const uint64_t mask = constant_operand(Instruction::And, value).value_or(0);
  const bool keeps_low_bits = mask == 0xff || mask == 0xffff || mask == 0xffffffff;
  return keeps_low_bits ? unmasked(as(Instruction::And, value)->getOperand(0)) : bare(value);
}

const Value* unswapped(const Value* value) {
  const auto* swap = dyn_cast<llvm::IntrinsicInst>(bare(value));
  const bool swapped = swap != nullptr && swap->getIntrinsicID() == llvm::Intrinsic::bswap;
  return bare(swapped ? swap->getOperand(0) : value);
}

const llvm::LoadInst* as_field(const Value* value) {
  return dyn_cast<llvm::LoadInst>(unswapped(value));
}

bool is_datum(const Value* value) {
  // A small structure that is passed by value has two fields in one word.
  const bool is_upper_half = constant_operand(Instruction::LShr, unswapped(value)) == 32;
  return isa<llvm::LoadInst, llvm::Argument, llvm::ExtractValueInst>(
      is_upper_half ? as(Instruction::LShr, unswapped(value))->getOperand(0) : unswapped(value));
}

const Instruction* as(unsigned opcode, const Value* value) {
  const auto* instruction = dyn_cast<Instruction>(bare(value));
  return instruction != nullptr && instruction->getOpcode() == opcode ? instruction : nullptr;
}

std::optional<uint64_t> constant_operand(unsigned opcode, const Value* value) {
  const Instruction* instruction = as(opcode, value);
  return instruction == nullptr ? std::nullopt : constant_of(instruction->getOperand(1));
}

bool repeats_byte(std::optional<uint64_t> constant, uint64_t byte) {
  return constant == byte || constant == byte * 0x01010101 || constant == byte * 0x0101010101010101;
}

bool is_text_byte(const Value* value) {
  return isa<llvm::LoadInst>(unmasked(value)) && bits_of(unmasked(value)) == 8;
}

bool is_nibble(const Value* value) {
  return constant_operand(Instruction::And, value) == 15 &&
         is_text_byte(as(Instruction::And, value)->getOperand(0));
}

bool is_shift(const Value* value) {
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction != nullptr && instruction->isShift();
}

unsigned bits_of(const Value* value) { return value->getType()->getScalarSizeInBits(); }

bool comes_from(const Value* value, ValueTest test, int steps) {
  llvm::SmallVector<std::pair<const Value*, int>, kMostVisits> queue = {{value, steps}};
  llvm::SmallPtrSet<const Value*, 16> seen;
  for (size_t i = 0; i < queue.size() && i < kMostVisits; ++i) {
    const auto [next, left] = queue[i];
    if (test(next)) return true;
    if (left == 0) continue;
    if (!only_computes(next) && !isa<llvm::GetElementPtrInst, llvm::ICmpInst>(next)) continue;
    for (const Value* operand : llvm::cast<Instruction>(next)->operands()) {
      if (isa<llvm::Constant>(operand) || !seen.insert(operand).second) continue;
      queue.emplace_back(operand, isa<llvm::CastInst>(next) ? left : left - 1);
    }
  }
  return false;
}

bool is_looked_up_from(const Value* value, ValueTest test, int steps) {
  return comes_from(
      value,
      [&](const Value* source) {
        return test(source) ||
               (isa<llvm::LoadInst, llvm::CallInst>(source) &&
                llvm::cast<Instruction>(source)->getNumOperands() <= 2 &&
                llvm::any_of(llvm::cast<Instruction>(source)->operands(),
                             [&](const Value* operand) { return comes_from(operand, test, 3); }));
      },
      steps);
}

bool flows_to(const Value* value, llvm::function_ref<bool(const llvm::Use&)> test) {
  llvm::SmallVector<const Value*, kMostVisits> queue = {value};
  llvm::SmallPtrSet<const Value*, 16> seen;
  for (size_t i = 0; i < queue.size() && i < 4 * kMostVisits; ++i) {
    for (const llvm::Use& use : queue[i]->uses()) {
      if (test(use)) return true;
      const Value* user = use.getUser();
      if (only_computes(user) && seen.insert(user).second) queue.push_back(user);
    }
  }
  return false;
}

bool is_returned(const Value* value) {
  return flows_to(value, [](const llvm::Use& use) { return isa<llvm::ReturnInst>(use.getUser()); });
}

bool is_remainder(const Value* value) {
  return as(Instruction::URem, value) == value || as(Instruction::SRem, value) == value;
}

bool is_reduced(const Value* product) {
  return flows_to(product, [](const llvm::Use& use) {
    return use.getOperandNo() == 0 && is_remainder(use.getUser());
  });
}

bool is_indexed(const Value* address) {
  while (const auto* step = dyn_cast<llvm::GetElementPtrInst>(address)) {
    if (!step->hasAllConstantIndices()) return true;
    address = step->getPointerOperand();
  }
  return isa<llvm::PHINode>(address);
}

bool share_buffer(const Value* one, const Value* other) {
  const llvm::SmallVector<Buffer> others = buffers_of(other);
  return llvm::any_of(buffers_of(one),
                      [&](const Buffer& buffer) { return llvm::is_contained(others, buffer); });
}

std::optional<Rotation> rotation_of(const Value* value) {
  if (const auto* call = dyn_cast<llvm::CallBase>(value)) {
    const bool left = call->getIntrinsicID() == llvm::Intrinsic::fshl;
    if (!left && call->getIntrinsicID() != llvm::Intrinsic::fshr) return machine_rotation(*call);
    const unsigned bits = bits_of(call);
    const unsigned amount = constant_of(call->getOperand(2)).value_or(0) % bits;
    return Rotation{bits, left ? amount : bits - amount};
  }
  // Otherwise it is a left shift with a right shift of the same value beside it. They need not be
  // joined at once, as in (x << 5) ^ y ^ (x >> 27).
  const auto left =
      isa<llvm::BinaryOperator>(value) ? constant_operand(Instruction::Shl, value) : std::nullopt;
  if (!left) return std::nullopt;
  const Value* source = unmasked(as(Instruction::Shl, value)->getOperand(0));
  const Instruction* next = llvm::cast<Instruction>(value);
  for (int i = 0; i < 4 && next->getPrevNode() != nullptr; ++i) next = next->getPrevNode();
  for (int i = 0; i < 10 && next != nullptr; ++i, next = next->getNextNode()) {
    const unsigned bits = *left + constant_operand(Instruction::LShr, next).value_or(1000);
    if ((bits == 8 || bits == 16 || bits == 32 || bits == 64) && *left % 8 + bits != 16 &&
        unmasked(as(Instruction::LShr, next)->getOperand(0)) == source) {
      return Rotation{bits, unsigned(*left)};
    }
  }
  return std::nullopt;
}

bool is_bit_pick(const Value* value) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || instruction->getNumOperands() == 0) return false;
  const auto moving_shift = [](const Value* operand) {
    const auto* shift = dyn_cast<Instruction>(unswapped(operand));
    return shift != nullptr && shift->isShift() && !constant_of(shift->getOperand(1)) ? shift
                                                                                      : nullptr;
  };
  const auto moves_each_round = [](const Value* operand) {
    const auto* phi = dyn_cast<llvm::PHINode>(bare(operand));
    return phi != nullptr && llvm::any_of(phi->incoming_values(), [&](const Value* next) {
             return is_shift(unmasked(next)) &&
                    isa<llvm::PHINode>(
                        unmasked(llvm::cast<Instruction>(unmasked(next))->getOperand(0)));
           });
  };
  const Value* first = instruction->getOperand(0);
  switch (instruction->getOpcode()) {
    case Instruction::And:
      if (constant_of(instruction->getOperand(1))) {
        return moving_shift(first) != nullptr || moves_each_round(first);
      }
      return llvm::any_of(instruction->operands(), [&](const Value* operand) {
        const Instruction* shift = moving_shift(operand);
        return moves_each_round(operand) ||
               (shift && std::has_single_bit(constant_of(shift->getOperand(0)).value_or(0)));
      });
    case Instruction::Trunc:
      return bits_of(value) <= 8 && (moving_shift(first) != nullptr || moves_each_round(first));
    case Instruction::LShr:
      return constant_of(instruction->getOperand(1)).value_or(0) + 8 >= bits_of(value) &&
             (moving_shift(first) != nullptr || moves_each_round(first));
    case Instruction::ICmp:
      return llvm::cast<llvm::ICmpInst>(value)->isSigned() && moves_each_round(first) &&
             constant_of(instruction->getOperand(1));
    default:
      return false;
  }
}

}  // namespace offramp
