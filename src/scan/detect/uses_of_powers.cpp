// What a function does with a modular power tells RSA and Diffie-Hellman from number theory.

#include <set>

#include "scan/detect/arithmetic.h"

namespace offramp {
namespace {

// What one call has and the other has not.
std::set<Place> places_apart(const Operation& step, const Operation& other) {
  std::set<Place> places = {step.call->result};
  for (const Operand& operand : step.call->operands) {
    if (operand.is_pointer || works_on_words(*step.call)) places.insert(operand.place);
  }
  std::erase_if(places, [&](Place place) { return place == kNowhere || other.touches(place); });
  return places;
}

// Garner's formula, b + q * ((a - b) / q mod p), after a = x^dp mod p and b = x^dq mod q.
bool are_recombined(const Operation& first, const Operation& second, Steps later) {
  const std::array halves = {places_apart(first, second), places_apart(second, first)};
  const auto count_taken = [](const std::set<Place>& half, Steps steps) {
    return std::ranges::count_if(half, [&](Place place) {
      return std::ranges::any_of(
          steps, [&](auto& step) { return step.call->arguments >= 2 && step.takes(place); });
    });
  };
  const auto join = std::ranges::find_if(later, [&](const Operation& step) {
    return !step.has(Call::kInLoop) && count_taken(halves[0], {&step, 1}) > 0 &&
           count_taken(halves[1], {&step, 1}) > 0;
  });
  if (join == later.end()) return false;
  // Each half has an outcome, an exponent and a prime. Both primes and one outcome are used again.
  const auto is_half = [&](const std::set<Place>& half) {
    return half.size() >= 3 && count_taken(half, {join, later.end()}) >= 2 &&
           count_taken(half, {join + 1, later.end()}) >= 1;
  };
  const auto is_added = [&](const std::set<Place>& half) {
    return count_taken(half, {join + 1, later.end()}) == 2;
  };
  return std::ranges::all_of(halves, is_half) &&
         (first.takes_a_power() || std::ranges::any_of(halves, is_added));
}

// An exponent such as p - 2 or (p + 1) / 4 is for an inverse, a root or a test of p.
bool has_exponent_from_modulus(const Operation& power, Steps steps) {
  const auto derives_it = [&](const Operation& step) {
    const std::vector<Operand>& operands = step.call->operands;
    const auto is_shared = [&](const Operand& operand) { return power.takes(operand.place); };
    return &step < &power && operands.size() == 3 && !step.repeats_an_operand() &&
           std::ranges::count_if(operands, is_shared) == 2 && step.has_operand([](auto& operand) {
             return operand.place == kNowhere && !operand.is_pointer;
           });
  };
  return power.has(Call::kGivenNeighbour) || std::ranges::any_of(steps, derives_it);
}

}  // namespace

std::optional<Clue> examine_two_primes(const Working& working, Distances& own) {
  const Steps steps = working.steps;
  for (const Operation& first : steps) {
    const bool may_be_a_power =
        first.callee == nullptr || first.to.power <= 2 || first.callee->foreign_calls > 0;
    if (!may_be_a_power || first.has(Call::kInLoop) ||
        first.call->arguments + first.has(Call::kPassedOn) < 4)
      continue;
    for (const Operation& second : steps_after(first, steps, 16)) {
      if (!second.is_same_as(first) ||
          !are_recombined(first, second, steps_after(second, steps, 24)))
        continue;
      // A formula for points has such pairs too, but of an operation that it uses all along.
      if (count_calls_of(first, steps) > (first.takes_a_power() ? 4 : 2)) break;
      own.power = 0;
      return Clue{"rsa", kFair, "takes a power modulo each of two primes, and joins the results"};
    }
  }
  return std::nullopt;
}

// RSA and Diffie-Hellman take one power, or two by the Chinese remainder theorem. Tests for primes
// and square roots take them in a loop, other than one for each block, or go on squaring.
std::optional<Clue> examine_use_of_power(const Working& working, Distances& own) {
  const auto compares = [](const Operation& step) {
    return (step.has(Call::kCompared) || step.has(Call::kTested)) &&
           (step.call->arguments == 2 || works_on_words(*step.call));
  };
  const bool tests = std::ranges::any_of(working.repeated, compares);
  const auto goes_on = [&](const Operation& step) {
    if (!step.has(Call::kInLoop)) return false;
    if (!step.takes_a_power()) return step.multiplies() && step.repeats_an_operand();
    return tests || !step.has_operand(std::mem_fn(&Operand::advances));
  };
  const auto powers = std::ranges::count_if(working.steps, &Operation::takes_a_power);
  if (powers == 0) return std::nullopt;
  if (std::ranges::any_of(working.steps, goes_on)) {
    own.power = Distances::kFar;
    return Clue{kNone, kHint, "takes powers in a loop, as a test for primes does"};
  }
  if (std::ranges::all_of(working.steps, [&](const Operation& step) {
        return !step.takes_a_power() || has_exponent_from_modulus(step, working.steps);
      })) {
    own.power = Distances::kFar;
    return Clue{kNone, kHint, "makes an exponent from the modulus, as an inverse or a root does"};
  }
  const bool does_little_else = working.steps.size() <= 4 * size_t(powers);
  return Clue{"rsa", does_little_else ? kHint : kTrace,
              "raises a big number to a power, modulo another"};
}

}  // namespace offramp
