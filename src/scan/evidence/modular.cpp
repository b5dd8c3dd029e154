// Public-key arithmetic on machine words. With big numbers the steps are calls, so those shapes are
// found on the call graph: see scan/detect/big_numbers.h.

#include "scan/evidence/body.h"

namespace offramp {
namespace {

bool is_square(const Value* value) {
  const Instruction* product = as(Instruction::Mul, value);
  return product != nullptr && bare(product->getOperand(0)) == bare(product->getOperand(1));
}

// 3x^2, the slope of a curve's tangent, as 3 * (x * x) or (3 * x) * x.
bool is_tangent(const Value* value) {
  const auto triples = [](const Value* source) {
    return constant_operand(Instruction::Mul, source) == 3;
  };
  if (triples(value)) return comes_from(value, is_square, 3);
  const Instruction* product = as(Instruction::Mul, value);
  return product != nullptr && llvm::any_of(product->operands(), [&](const llvm::Use& factor) {
           return triples(factor) && bare(as(Instruction::Mul, factor)->getOperand(0)) ==
                                         bare(product->getOperand(1 - factor.getOperandNo()));
         });
}

// The y of a sum of points: slope * (x1 - x3), where x3 = slope^2 - x1 - x2.
bool is_chord(const Value* value) {
  const Instruction* product = as(Instruction::Mul, value);
  if (product != value || is_square(value) || !is_reduced(value)) return false;
  return llvm::any_of(product->operands(), [&](const llvm::Use& slope) {
    const auto is_its_square = [&](const Value* source) {
      return is_square(source) && bare(as(Instruction::Mul, source)->getOperand(0)) == bare(slope);
    };
    const auto takes_away_x3 = [&](const Value* source) {
      const Instruction* run = as(Instruction::Sub, source);
      return run != nullptr && !is_its_square(run->getOperand(1)) &&
             comes_from(run->getOperand(1), is_its_square, 9);
    };
    return comes_from(product->getOperand(1 - slope.getOperandNo()), takes_away_x3);
  });
}

// result = result * base % modulus, once for each unit of the exponent.
bool multiplies_by_a_base(const Recurrence& result) {
  const auto takes_a_parameter = [](const Value* step) {
    return llvm::any_of(llvm::cast<Instruction>(step)->operands(),
                        [](const Value* operand) { return isa<llvm::Argument>(bare(operand)); });
  };
  const auto is_step = [&](const Value* step) {
    return (is_remainder(step) || as(Instruction::Mul, step) == step) && takes_a_parameter(step);
  };
  return result.in_loop && result.count(llvm::IsaPred<llvm::BinaryOperator>) == 2 &&
         result.count(is_step) == 2 && result.count(is_remainder) == 1 && result.is_returned();
}

}  // namespace

void find_modular_arithmetic(const Body& body, Clues& clues) {
  const auto repeats = [&](const Value* value) {
    return body.depth_of(value) > 0 || body.literals.calls_itself;
  };
  const bool squares = body.any(
      [&](const Value* value) { return is_square(value) && repeats(value) && is_reduced(value); });
  const bool multiplies = body.any([&](const Value* value) {
    return as(Instruction::Mul, value) == value && !is_square(value) && repeats(value) &&
           !constant_operand(Instruction::Mul, value) && is_reduced(value);
  });
  const bool reads_exponent = body.any([&](const Value* value) {
    return repeats(value) &&
           (is_bit_pick(value) || constant_operand(Instruction::And, value) == 1 ||
            constant_operand(Instruction::LShr, value) == 1 ||
            constant_operand(Instruction::SDiv, value) == 2);
  });
  if (body.any(is_tangent) && body.count(is_remainder) >= 2) {
    clues.push_back({"ecc", kFair, "computes a curve's tangent, 3x^2 + a, modulo a number"});
  } else if (body.any(is_chord)) {
    clues.push_back({"ecc", kFair, "follows a slope to a third point, modulo a number"});
  } else if (squares && multiplies && reads_exponent && body.buffer_stores() < 2) {
    clues.push_back(
        {"rsa", kStrong, "squares and multiplies modulo a number, by an exponent's bits"});
  } else if (llvm::any_of(body.recurrences, multiplies_by_a_base) && !body.writes_memory()) {
    clues.push_back({"rsa", kFair, "multiplies by a base again and again, modulo a number"});
  }
  if (body.has_literal(121665) || body.has_literal(121666)) {
    clues.push_back(
        {"ecc", body.repeats ? kFair : kHint, "uses Curve25519's ladder constant, 121665", true});
  }
}

}  // namespace offramp
