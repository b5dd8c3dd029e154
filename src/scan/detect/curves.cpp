// Adding two points of a curve is a fixed run of products and sums. Multiplying a point doubles it
// in every round, and adds in some.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "scan/detect/arithmetic.h"

namespace offramp {
namespace {

// How many operations are each used at least so often.
size_t count_habits(const std::vector<Operation>& steps, size_t least, auto test) {
  std::map<Place, size_t> calls;
  for (const Operation& step : steps) calls[step.call->target] += test(step);
  return std::ranges::count_if(calls, [&](auto& habit) { return habit.second >= least; });
}

// A result and two operands, and perhaps a modulus. A digest's steps take more, and XOR.
bool is_binary(const Operation& step) {
  const Call& call = *step.call;
  return call.arguments <= 5 &&
         (call.pointers >= 3 || (call.pointers == 0 && call.arguments >= 3)) &&
         (step.callee == nullptr || step.callee->measure(kXors) < 8);
}

// Where the multiplication is out of sight, a formula is still a long run of calls to a few
// functions, on numbers that it works on in place.
std::optional<Clue> examine_run(const Working& working, Distances& own) {
  const std::vector<Operation>& steps = working.steps;
  const size_t binary = std::ranges::count_if(steps, is_binary);
  const size_t in_place = std::ranges::count_if(steps, [](const Operation& step) {
    return step.repeats_an_operand() || (step.call->pointers == 0 && step.has(Call::kPassedOn));
  });
  const size_t kinds = count_habits(steps, 1, is_binary);
  if (binary < 8 || in_place < 2 || 2 * kinds > binary + 2) return std::nullopt;
  const bool is_formula = binary >= 10 && count_habits(steps, 2, is_binary) >= 3 &&
                          working.node.measure(kLoops) == 0 && 2 * binary >= steps.size() &&
                          working.node.measure(kSwitchCases) == 0;
  if (is_formula) own.formula = 0;
  return Clue{"ecc", is_formula ? kHint : kTrace,
              "is a long run of calls with a result and two operands each"};
}

}  // namespace

std::optional<Clue> examine_scalar_product(const Working& working) {
  const std::vector<Operation>& steps = working.repeated;
  const auto is_formula = [](const Operation& step) { return step.to.formula <= 1; };
  const auto formulas = std::ranges::count_if(steps, is_formula);
  if (formulas >= (working.reads_bits ? 2 : 4))
    return Clue{"ecc", kFair, "doubles and adds points by a scalar's bits"};
  if (!working.reads_bits) return std::nullopt;
  if (formulas == 1) return Clue{"ecc", kHint, "steps a ladder of points by a scalar's bits"};

  // A ladder's step has about ten products; an unrolled window of squarings has many more.
  const auto products = std::ranges::count_if(steps, &Operation::multiplies);
  if (products >= 9 && products <= 16 && working.node.measure(kLoops) <= 8 &&
      count_habits(steps, 3, std::mem_fn(&Operation::adds)) >= 2)
    return Clue{"ecc", kFair, "climbs a ladder of products and sums by a scalar's bits"};
  return std::nullopt;
}

std::optional<Clue> examine_formula(const Working& working, Distances& own) {
  const FunctionNode& node = working.node;
  const std::vector<Operation>& steps = working.steps;
  if (node.is_recursive) return std::nullopt;
  // Whatever it is, it is no single product, and so the loop that calls it takes no power.
  const auto is_big_product = [](auto& step) {
    return step.call->pointers >= 3 && step.multiplies() && step.to.formula > 2;
  };
  if (node.measure(kLoops) == 0 && steps.size() >= 12 &&
      count_habits(steps, 4, is_big_product) > 0 && own.power > 2)
    own.formula = 0;
  const auto is_product = [](auto& step) { return step.multiplies() && step.to.formula > 2; };
  const size_t products = std::ranges::count_if(steps, is_product);
  const size_t squares = std::ranges::count_if(steps, [&](const Operation& step) {
    return is_product(step) &&
           (step.has(step.call->pointers == 0 ? Call::kRepeatsArgument : Call::kRepeatsInput) ||
            std::ranges::any_of(steps, [&](const Operation& other) {
              return is_product(other) && step.squares_beside(other);
            }));
  });
  const bool mixed = products >= 5 && squares >= 2;
  const bool is_straight = node.measure(kBranches) == 0;
  // RSA by the Chinese remainder theorem mixes products and sums too, but around a power.
  const bool is_around_a_power = own.power <= 2 && (products < 8 || squares < 4);
  if (std::ranges::count_if(steps, &Operation::adds) < 4 || node.measure(kLoops) > 3 ||
      is_around_a_power || (!mixed && products < (is_straight ? 3 : 8)))
    return is_around_a_power && steps.size() < 20 ? std::nullopt : examine_run(working, own);
  own.formula = 0;
  own.power = Distances::kFar;
  const float weight = mixed ? kFair : is_straight ? kEnough : kHint;
  return Clue{
      "ecc", weight,
      fmt::format("chains {} products of big numbers with sums, as adding points does", products)};
}

}  // namespace offramp
