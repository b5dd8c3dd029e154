// Arithmetic on big numbers is a run of calls. What each does is told by the callee's code where
// the scan has it, and else by its arguments alone.

#pragma once

#include <optional>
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
  // Calls through pointers have no names, and are told apart by their arguments.
  bool is_same_as(const Operation& other) const {
    return call->callee == other.call->callee && call->arguments == other.call->arguments;
  }
  bool multiplies() const { return to.product <= 4 && to.power > 1; }
  bool adds() const { return to.sum <= 3 && to.product > 1 && callee->measure(kXors) < 8; }

  // Products are made in more ways than limbs show: in floating point, by Montgomery's method on
  // one word, by doubling and adding, or out of sight.
  bool may_multiply() const;

  // Whether this is square(out, x) or multiply(out, x, x), given that `product` is the other.
  bool squares_beside(const Operation& product) const;
};

// One function's operations.
struct Working {
  const FunctionNode& node;
  std::vector<Operation> steps;
  std::vector<Operation> repeated;  // Those in loops.
  bool reads_bits = false;

  // Both take one of `repeated`. Nothing is after the last.
  ptrdiff_t place_of(const Operation& step) const { return &step - repeated.data(); }
  const Operation* after(const Operation& step) const {
    return &step == &repeated.back() ? nullptr : &repeated[place_of(step) + 1];
  }
};

size_t count_calls_of(const Operation& operation, const std::vector<Operation>& steps);

// The shapes of powers.cpp and curves.cpp. What they find also sets the function's own distances.
std::optional<Clue> examine_power(const Working& working, Distances& own);
std::optional<Clue> examine_use_of_power(const Working& working, Distances& own);
std::optional<Clue> examine_scalar_product(const Working& working);
std::optional<Clue> examine_formula(const Working& working, Distances& own);

}  // namespace offramp
