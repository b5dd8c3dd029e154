// A power squares in every round, and multiplies in some. It is modular if the product takes a
// modulus, or another operation follows each.

#include <algorithm>
#include <map>
#include <set>

#include "scan/detect/arithmetic.h"

namespace offramp {
namespace {

// multiply(out, x, y, m), or multiply(x, y, m) where it does more than long multiplication.
bool takes_a_modulus(const Operation& step) {
  const Call& call = *step.call;
  if (works_on_words(call)) return call.arguments >= 3;
  if (call.pointers >= 4 || call.arguments >= 6) return true;
  return call.pointers == 3 && call.has(Call::kGivenSetting) && step.callee != nullptr &&
         (step.callee->callees.size() > 1 || step.callee->measure(kLoops) > 2);
}

bool is_steady(const Operand& operand) { return operand.place != kNowhere && !operand.varies; }

bool is_all_in_sight(const Operation& step) {
  return step.callee != nullptr && step.callee->foreign_calls == 0;
}

bool takes_a_number_of(const Operation& step, const Operation& other) {
  return step.has_operand([&](const Operand& number) {
    return (number.is_pointer || number.varies) && other.touches(number.place);
  });
}

// Two operations of one loop, which may be a power's.
struct Round {
  const Operation& square;
  const Operation& product;
  Steps loop;
  bool reads_bits;

  bool is_seen() const { return square.multiplies() && product.multiplies(); }

  // The two have their operands in common, but for the square's outcome. In a window that hides
  // its squares, they are the very same call.
  bool is_a_pair() const {
    std::set<Place> foreign;
    for (const Operand& operand : square.call->operands) {
      if (operand.place != kNowhere && !product.touches(operand.place))
        foreign.insert(operand.place);
    }
    const bool hides_squares = square.is_same_as(product) && foreign.empty() &&
                               square.multiplies() && reads_bits && has_own_loop();
    const bool reduces_as_it_goes = foreign.empty() && is_seen() && square.repeats_an_operand() &&
                                    product.call->pointers == square.call->pointers + 2;
    return foreign.size() <= 1 &&
           (square.squares_beside(product) || hides_squares || reduces_as_it_goes);
  }

  // The square goes into the product, and is not of one item after another.
  bool accumulates() const {
    return !square.has_operand(std::mem_fn(&Operand::advances)) &&
           (product.takes(square.call->result) || takes_a_number_of(square, product) ||
            (square.is_same_as(product) && square.has_operand(std::mem_fn(&Operand::varies))));
  }

  bool has_own_loop() const {
    return square.call->loop != product.call->loop && square.call->loop != square.call->nest;
  }

  // For some bits only, or by the entry of a table that they choose.
  bool is_chosen() const {
    return product.has(Call::kOnSomeRounds) || product.has_operand([&](const Operand& factor) {
      return factor.is_pointer && factor.varies && !factor.advances &&
             !square.touches(factor.place);
    });
  }

  // Several squares come before each product, in a loop of their own or in a run.
  bool has_window() const {
    const auto squares_too = [&](const Operation& step) {
      return step.is_same_as(square) && step.squares_beside(product);
    };
    return has_own_loop() || std::ranges::count_if(steps_after(square, loop, 6), squares_too) >= 2;
  }

  // reduce(x, m) soon after the step, where m is no operand of the square or the product. Where
  // it is seen to divide, m or x may lie in a context.
  const Operation* reduction_of(const Operation& step) const {
    const auto is_modulus = [&](const Operand& operand) {
      return is_steady(operand) && !square.takes(operand.place) && !product.takes(operand.place);
    };
    for (const Operation& next : steps_after(step, loop, 4)) {
      if (&next == &square || &next == &product) break;
      if (next.is_same_as(square) || next.is_same_as(product)) continue;
      const FunctionNode* callee = next.callee;
      const bool divides =
          callee != nullptr && (next.to.product <= 2 || callee->has_within(2, kDivisions));
      const bool only_moves = is_all_in_sight(next) && callee->reach < 150;
      if ((divides || !only_moves) &&
          divides + next.has_operand(is_modulus) + takes_a_number_of(next, step) >= 2)
        return &next;
    }
    return nullptr;
  }

  bool is_reduced_alike() const {
    const Operation* one = reduction_of(square);
    const Operation* other = reduction_of(product);
    return one != nullptr && other != nullptr && one->is_same_as(*other);
  }

  // square(x, m) and multiply(x, y, m).
  bool shares_a_modulus() const {
    const auto is_shared = [&](const Operand& operand) {
      return is_steady(operand) && square.count_of(operand.place) == 1;
    };
    return takes_a_modulus(product) && product.has_operand(is_shared) &&
           (product.call->pointers != 3 || takes_a_modulus(square) ||
            (square.call->pointers >= 3 && !square.is_same_as(product)));
  }

  bool is_modular() const {
    return shares_a_modulus() || reduction_of(square) != nullptr ||
           reduction_of(product) != nullptr;
  }

  // Among many kinds of operation on the same numbers, some two always look the part.
  int count_signs_needed() const {
    std::set<Place> kinds;
    for (const Operation& step : loop.first(std::min<size_t>(loop.size(), 100))) {
      if (step.call->arguments >= 2 &&
          (takes_a_number_of(step, square) || takes_a_number_of(step, product)))
        kinds.insert(step.call->target);
    }
    return 3 + (kinds.size() > 5) + (kinds.size() > 7);
  }

  // No one sign is needed, so the multiplication may be out of sight. A recursion halves its
  // exponent.
  int count_signs() const {
    if (!square.may_multiply() || !product.may_multiply() || !accumulates() || !is_a_pair())
      return 0;
    const bool is_plain = square.is_same_as(product) || square.repeats_an_operand();
    const bool is_reduced = is_reduced_alike() || shares_a_modulus();
    if (!is_plain && !is_seen() && (!is_reduced || is_all_in_sight(square))) return 0;
    if (square.callee && product.callee && square.multiplies() != product.multiplies()) return 0;
    return is_seen() + is_plain + is_chosen() + has_window() +
           (reads_bits || !square.has(Call::kInLoop)) + is_reduced;
  }
};

// Roots and quotients multiply too, amid sums.
bool is_sum(const Operation& step) {
  return step.adds() && !step.multiplies() && step.call->pointers >= 3 && step.repeats_an_operand();
}

// multiply(x, x, x, modulus), in a loop, as for a fixed exponent such as 65537.
bool squares_in_place(const Operation& step) {
  return step.has(Call::kRepeatsInput) && step.call->pointers >= 4 && step.multiplies() &&
         step.to.formula > 0;
}

std::optional<Clue> examine_loop(Steps loop, const Working& working) {
  constexpr size_t kFarthest = 16;
  if (std::ranges::count_if(loop, is_sum) > 2) return std::nullopt;
  const bool interprets = working.node.measure(kSwitchCases) >= 8;
  int plain = 0;
  int modular = 0;
  for (const Operation& one : loop) {
    for (const Operation& other : steps_after(one, loop, kFarthest)) {
      for (const Round& round : {Round{one, other, loop, working.reads_bits},
                                 Round{other, one, loop, working.reads_bits}}) {
        const int signs = round.count_signs();
        if (signs < 3 || signs < round.count_signs_needed() + (interprets ? 2 : 0)) continue;
        int& best = round.is_modular() ? modular : plain;
        best = std::max(best, signs);
      }
    }
  }
  const float weight = modular > 4 ? kStrong : modular > 3 ? kFair : kEnough;
  if (modular > 0) return Clue{"rsa", weight, "squares and multiplies in a loop, modulo a number"};
  if (std::ranges::any_of(loop, squares_in_place) && std::ranges::none_of(loop, is_sum))
    return Clue{"rsa", kFair, "squares a big number again and again, modulo another"};
  // A field's inverse is a power too, but of a fixed prime: its caller passes no modulus.
  if (plain > 0) return Clue{"rsa", kTrace, "raises a number to a power by its squares"};
  return std::nullopt;
}

}  // namespace

std::optional<Clue> examine_power(const Working& working, Distances& own) {
  if (std::ranges::any_of(working.repeated, &Operation::takes_a_power)) return std::nullopt;
  std::map<Place, std::vector<Operation>> loops;
  for (const Operation& step : working.repeated) loops[step.call->nest].push_back(step);
  std::optional<Clue> best;
  for (const auto& [nest, loop] : loops) {
    const std::optional<Clue> clue = examine_loop(loop, working);
    if (clue && (!best || clue->weight > best->weight)) best = clue;
  }
  if (best && best->weight >= kEnough) own.power = 0;
  return best;
}

}  // namespace offramp
