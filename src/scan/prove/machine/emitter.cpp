#include "scan/prove/machine/emitter.h"

namespace offramp::proof {
namespace {

std::vector<uint32_t> indices(const Registers& registers) {
  std::vector<uint32_t> result;
  for (const Register one : registers) result.push_back(one.index);
  return result;
}

}  // namespace

Register Emitter::fresh(unsigned width) {
  constexpr uint32_t kMostRegisters = 1 << 18;
  if (code_.registers == kMostRegisters) throw Trap{"is too large to run"};
  return {code_.registers++, width};
}

Register Emitter::constant(unsigned width, Word value) {
  value &= ones(width);
  if (!constants_.contains(value)) {
    const uint32_t index = fresh(width).index;
    constants_[value] = index;
    code_.constants.emplace_back(index, value);
  }
  return {constants_[value], width};
}

Register Emitter::undefined(unsigned width) {
  const Register result = fresh(width);
  code_.constants.emplace_back(result.index, 0);
  code_.undefined.push_back(result.index);
  return result;
}

Register Emitter::emit(Op op, unsigned width, unsigned result_width, Register a, Register b,
                       Register c) {
  const Register result = fresh(result_width);
  code_.instructions.push_back({op, static_cast<uint8_t>(width), static_cast<uint8_t>(result_width),
                                result.index, a.index, b.index, c.index});
  return result;
}

Register Emitter::binary(Op op, Register a, Register b) {
  const bool compares = op == Op::kEqual || op == Op::kLess || op == Op::kSignedLess;
  return emit(op, a.width, compares ? 1 : a.width, a, b);
}

Register Emitter::resize(Register a, unsigned width, bool is_signed) {
  if (a.width == width) return a;
  return emit(is_signed && width > a.width ? Op::kSignExtend : Op::kResize, a.width, width, a, a);
}

Register Emitter::select(Register condition, Register yes, Register no) {
  return emit(Op::kSelect, yes.width, yes.width, condition, yes, no);
}

Register Emitter::load(Register address, unsigned width) {
  return emit(Op::kLoad, width, width, address);
}

void Emitter::store(Register address, Register value) {
  emit(Op::kStore, value.width, value.width, address, value);
}

void Emitter::move(Register to, Register from) {
  const auto width = static_cast<uint8_t>(to.width);
  code_.instructions.push_back({Op::kResize, width, width, to.index, from.index, from.index});
}

Registers Emitter::regroup(const Registers& from, unsigned width) {
  const unsigned old_width = from.at(0).width;
  if (old_width == width) return from;
  if (std::max(old_width, width) % std::min(old_width, width) != 0) {
    throw Trap{"casts between vectors of unrelated widths"};
  }
  Registers result;
  unsigned filled = 0;
  for (const Register part : from) {
    if (old_width > width) {
      for (unsigned bit = 0; bit < old_width; bit += width) {
        result.push_back(resize(binary(Op::kShiftRight, part, bit), width));
      }
    } else if (filled == 0) {
      result.push_back(resize(part, width));
    } else {
      const Register shifted = binary(Op::kShiftLeft, resize(part, width), filled);
      result.back() = binary(Op::kOr, result.back(), shifted);
    }
    filled = (filled + old_width) % width;
  }
  return result;
}

void Emitter::call(Register target, const Registers& arguments, const Registers& results) {
  const uint32_t number = code_.calls.size();
  code_.calls.push_back({indices(arguments), indices(results)});
  code_.instructions.push_back({.op = Op::kCall, .a = target.index, .b = number});
}

void Emitter::leave(const Registers& results) {
  const uint32_t number = code_.calls.size();
  code_.calls.push_back({indices(results), {}});
  code_.instructions.push_back({.op = Op::kReturn, .b = number});
}

void Emitter::trap(std::string reason) {
  const uint32_t number = code_.reasons.size();
  code_.reasons.push_back(std::move(reason));
  code_.instructions.push_back({.op = Op::kTrap, .b = number});
}

uint32_t Emitter::jump() {
  code_.instructions.push_back({.op = Op::kJump});
  return here() - 1;
}

uint32_t Emitter::jump_unless(Register condition) {
  code_.instructions.push_back({.op = Op::kBranch, .a = condition.index, .b = here() + 1});
  return here() - 1;
}

void Emitter::aim(uint32_t jump, uint32_t target) {
  Instruction& instruction = code_.instructions[jump];
  (instruction.op == Op::kJump ? instruction.b : instruction.c) = target;
}

}  // namespace offramp::proof
