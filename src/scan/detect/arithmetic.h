// Arithmetic on big numbers is a run of calls. What each does is told by the callee's code where
// the scan has it, and else by its arguments alone.

#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "scan/detect/graph.h"

namespace offramp {

// How many calls away from a function each thing is.
struct Distances {
  static constexpr int kFar = 100;

  int product = kFar;
  int sum = kFar;
  int formula = kFar;  // One that adds or doubles a point.
  int power = kFar;    // A modular one.
};

// Its operands are machine words, though one pointer may hold the modulus.
inline bool works_on_words(const Call& call) {
  return call.pointers <= 1 && call.arguments >= call.pointers + 2;
}

// A call that may be an operation on numbers.
struct Operation {
  const Call* call;
  const FunctionNode* callee;  // Null if it lies outside the scan.
  Distances to;

  bool has(Call::Trait trait) const { return call->has(trait); }
  bool repeats_an_operand() const {
    return has(Call::kRepeatsArgument) || has(Call::kRepeatsInput);
  }
  bool is_same_as(const Operation& other) const {
    return call->target == other.call->target && call->callee == other.call->callee;
  }
  size_t count_of(Place place) const {
    return place == kNowhere ? 0 : std::ranges::count(call->operands, place, &Operand::place);
  }
  bool takes(Place place) const { return count_of(place) > 0; }
  bool touches(Place place) const {
    return takes(place) || (place != kNowhere && place == call->result);
  }
  bool has_operand(auto test) const { return std::ranges::any_of(call->operands, test); }
  bool multiplies() const { return to.product <= 4 && to.power > 1; }
  bool takes_a_power() const { return to.power <= 1; }
  bool adds() const { return to.sum <= 3 && to.product > 1 && callee->measure(kXors) < 8; }

  // Products are made in more ways than limbs show: in floating point, by Montgomery's method on
  // one word, by doubling and adding, or out of sight.
  bool may_multiply() const;

  // Whether this is square(out, x) or multiply(out, x, x), given that `product` is the other.
  bool squares_beside(const Operation& product) const;
};

using Steps = std::span<const Operation>;

// One function's operations.
struct Working {
  const FunctionNode& node;
  std::vector<Operation> steps;
  std::vector<Operation> repeated;  // Those in loops.
  bool reads_bits = false;
};

// The next few after one of `steps`. Looking no further keeps the shapes linear.
Steps steps_after(const Operation& step, Steps steps, size_t most);

size_t count_calls_of(const Operation& operation, Steps steps);

// The shapes of powers.cpp, uses_of_powers.cpp, chords.cpp and curves.cpp. What they find also sets
// the function's own distances.
std::optional<Clue> examine_power(const Working& working, Distances& own);
std::optional<Clue> examine_two_primes(const Working& working, Distances& own);
std::optional<Clue> examine_use_of_power(const Working& working, Distances& own);
std::optional<Clue> examine_scalar_product(const Working& working);
std::optional<Clue> examine_chord(const Working& working, Distances& own);
std::optional<Clue> examine_formula(const Working& working, Distances& own);

}  // namespace offramp
