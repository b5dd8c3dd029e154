// A power squares in every round, and multiplies in some. It is modular if the product takes a
// modulus, or another operation follows each.

#include <algorithm>

#include "scan/detect/arithmetic.h"

namespace offramp {
namespace {

bool takes_a_power(const Operation& step) { return step.to.power <= 1; }

// multiply(out, x, y, m), or multiply(x, y, m) where it does more than long multiplication.
bool takes_a_modulus(const Operation& step) {
  const Call& call = *step.call;
  if (works_on_words(call)) return call.arguments >= 3;
  if (call.pointers >= 4 || call.arguments >= 6) return true;
  return call.pointers == 3 && call.has(Call::kGivenSetting) && step.callee != nullptr &&
         (step.callee->callees.size() > 1 || step.callee->measure(kLoops) > 2);
}

bool is_modular(const Working& working, const Operation& square, const Operation& product) {
  const auto reduces = [&](const Operation& step) {
    const bool only_moves =
        step.callee != nullptr && step.callee->reach < 150 && step.callee->foreign_calls == 0;
    return !step.is_same_as(square) && !step.is_same_as(product) && !only_moves &&
           step.call->arguments >= 2 &&
           (step.call->pointers >= 3 || count_calls_of(step, working.repeated) > 1);
  };
  const auto squares_modulo = [&] {
    return takes_a_modulus(square) || (square.call->pointers >= 3 && !square.is_same_as(product));
  };
  return (takes_a_modulus(product) && (product.call->pointers != 3 || squares_modulo())) ||
         std::ranges::any_of(working.repeated, reduces);
}

// square(x); reduce(x, m); multiply(x, y); reduce(x, m);
bool are_reduced_alike(const Working& working, const Operation& square, const Operation& product) {
  const Operation* next = working.after(square);
  const Operation* other = working.after(product);
  return next != nullptr && other != nullptr && next->is_same_as(*other) &&
         next->has(Call::kGivenSetting) && !next->is_same_as(square) &&
         !next->is_same_as(product) && (working.reads_bits || square.repeats_an_operand());
}

// Any three of these signs will do, so the multiplication may be out of sight.
bool make_a_power(const Working& working, const Operation& square, const Operation& product) {
  if (!square.squares_beside(product) || !square.may_multiply() || !product.may_multiply())
    return false;
  const bool is_seen = square.multiplies() && product.multiplies();
  // In a long function, some two unknown calls always look the part.
  const bool are_close = std::abs(working.place_of(square) - working.place_of(product)) <= 2;
  if (!is_seen && !are_close && working.node.measure(kInstructions) > 200) return false;
  const bool is_chosen = product.has(Call::kOnSomeRounds);
  const bool is_plain = square.is_same_as(product) || square.repeats_an_operand();
  const bool is_reduced = are_reduced_alike(working, square, product);
  return is_seen + is_chosen + is_plain + is_reduced + working.reads_bits >= 3;
}

// multiply(x, x, x, modulus), in a loop, as for a fixed exponent such as 65537.
bool squares_in_place(const Operation& step) {
  return step.has(Call::kRepeatsInput) && step.call->pointers >= 4 && step.multiplies() &&
         step.to.formula > 0;
}

}  // namespace

std::optional<Clue> examine_power(const Working& working, Distances& own) {
  constexpr size_t kMostSteps = 200;
  const std::vector<Operation>& steps = working.repeated;
  // Roots, quotients and an interpreter's loop multiply too, amid sums.
  const auto is_sum = [](const Operation& step) {
    return step.adds() && !step.multiplies() && step.call->pointers >= 3 &&
           step.repeats_an_operand();
  };
  if (steps.size() > kMostSteps || std::ranges::count_if(steps, is_sum) > 2 ||
      working.node.measure(kSwitchCases) >= 8 || std::ranges::any_of(steps, takes_a_power))
    return std::nullopt;
  bool is_power = false;
  for (const Operation& square : steps) {
    for (const Operation& product : steps) {
      if (!make_a_power(working, square, product)) continue;
      is_power = true;
      if (!is_modular(working, square, product)) continue;
      own.power = 0;
      return Clue{"rsa", kFair, "squares and multiplies in a loop, modulo a number"};
    }
  }
  if (std::ranges::any_of(steps, squares_in_place) && std::ranges::none_of(steps, is_sum)) {
    own.power = 0;
    return Clue{"rsa", kFair, "squares a big number again and again, modulo another"};
  }
  // A field's inverse is a power too, but of a fixed prime: its caller passes no modulus.
  if (is_power) return Clue{"rsa", kTrace, "raises a number to a power by its squares"};
  return std::nullopt;
}

// RSA and Diffie-Hellman take one power, or two by the Chinese remainder theorem. Tests for primes
// and square roots take them in a loop, or go on squaring.
std::optional<Clue> examine_use_of_power(const Working& working, Distances& own) {
  const auto goes_on = [](const Operation& step) {
    return step.has(Call::kInLoop) &&
           (takes_a_power(step) || (step.multiplies() && step.repeats_an_operand()));
  };
  const auto powers = std::ranges::count_if(working.steps, takes_a_power);
  if (powers == 0) return std::nullopt;
  if (std::ranges::any_of(working.steps, goes_on)) {
    own.power = Distances::kFar;
    return Clue{kNone, kHint, "takes powers in a loop, as a test for primes does"};
  }
  const bool does_little_else = working.steps.size() <= 4 * size_t(powers);
  return Clue{"rsa", does_little_else ? kHint : kTrace,
              "raises a big number to a power, modulo another"};
}

}  // namespace offramp
