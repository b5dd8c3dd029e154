// Adding or doubling points of a Weierstrass curve ends alike in any coordinates. With a slope s,
//
//   x3 = s^2 - a - b
//   y3 = s * (c - x3) - d
//
// That flow of data shows even where no operation's code is in the scan.

#include <ranges>
#include <set>

#include "scan/detect/arithmetic.h"

namespace offramp {
namespace {

// The places that hold something made from one outcome.
struct Trail {
  size_t position;  // Of the argument in which this library leaves an outcome, if it returns none.
  std::set<Place> places;

  Place outcome_of(const Operation& step) const {
    const Call& call = *step.call;
    const bool is_status = step.has(Call::kTested) && !step.has(Call::kPassedOn);
    if (call.result != kNowhere && !is_status) return call.result;
    return call.operands[std::min(position, call.operands.size() - 1)].place;
  }

  // Takes one more step, and says whether that reads from the trail.
  bool leads_through(const Operation& step) {
    const Place outcome = outcome_of(step);
    const bool overwrites = outcome != step.call->result && step.call->arguments >= 3;
    const auto mentions = std::ranges::count_if(step.call->operands, [&](const Operand& operand) {
      return places.contains(operand.place);
    });
    const bool reads = mentions > (overwrites && places.contains(outcome));
    if (reads && outcome != kNowhere) places.insert(outcome);
    if (!reads && overwrites) places.erase(outcome);
    return reads;
  }
};

bool squares_for(const Operation& square, const Operation& product) {
  if (square.is_same_as(product)) return square.repeats_an_operand();
  return square.squares_beside(product) ||
         (square.call->arguments == 2 && product.call->arguments == 2);
}

// A subtraction does, and a reduction by the same modulus as `last` does not.
bool takes_a_new_term(const Operation& step, const Operation& last, const Trail& trail) {
  return step.has_operand([&](const Operand& term) {
    const bool is_read = term.place != trail.outcome_of(step) || step.repeats_an_operand();
    return term.place != kNowhere && is_read && !trail.places.contains(term.place) &&
           !last.takes(term.place);
  });
}

bool ends_a_chord(const Operation& square, Place slope, Steps later, Trail trail) {
  trail.places = {trail.outcome_of(square)};
  if (trail.places.contains(slope)) return false;
  std::vector<Operation> between;  // What happens to the square before the product.
  const Operation* product = nullptr;
  for (const Operation& step : later) {
    const Trail before = trail;
    if (!trail.leads_through(step)) continue;
    const size_t uses = count_calls_of(step, between);
    if (product == nullptr) {
      if (step.takes(slope) && between.size() >= 2 && uses == 0 && step.may_multiply() &&
          squares_for(square, step)) {
        product = &step;
        trail.places = {trail.outcome_of(step)};
      } else {
        between.push_back(step);
      }
    } else if (uses >= 2 && step.to.product > 1 && !step.is_same_as(square)) {
      const auto is_alike = [&](const Operation& earlier) { return earlier.is_same_as(step); };
      if (takes_a_new_term(step, *std::find_if(between.rbegin(), between.rend(), is_alike), before))
        return true;
    }
  }
  return false;
}

// square(x, x), or any of the first operands of square(x).
bool may_square(const Operation& step, Place place) {
  if (place == kNowhere || step.has(Call::kInLoop) || (!step.may_multiply() && step.to.power > 1))
    return false;
  return step.count_of(place) > 1 || (!step.repeats_an_operand() && step.call->arguments <= 4);
}

// It calls a few operations again and again. Karatsuba's multiplication does too, but also itself.
bool may_be_a_formula(const Working& working) {
  std::set<Place> kinds;
  for (const Operation& step : working.steps) kinds.insert(step.call->target);
  return !working.node.is_recursive && kinds.size() <= 16 &&
         2 * kinds.size() <= working.steps.size() + 4 &&
         working.node.measure(kFloatingPoint) == 0 && working.node.measure(kLoops) <= 3;
}

}  // namespace

std::optional<Clue> examine_chord(const Working& working, Distances& own) {
  constexpr size_t kFarthest = 32;
  constexpr size_t kPositions = 3;
  if (!may_be_a_formula(working)) return std::nullopt;
  // A context goes into most calls, and so would lie on any trail.
  const auto is_a_number = [&](Place place) {
    const auto takes_it = [&](const Operation& step) { return step.takes(place); };
    return 4 * std::ranges::count_if(working.steps, takes_it) <= 3 * std::ssize(working.steps);
  };
  for (const Operation& square : working.steps) {
    const Steps later = steps_after(square, working.steps, kFarthest);
    for (const Operand& slope : square.call->operands | std::views::take(kPositions)) {
      for (size_t position = 0; position < kPositions && may_square(square, slope.place);
           ++position) {
        const Trail trail{position};
        if (!ends_a_chord(square, slope.place, later, trail) || !is_a_number(slope.place) ||
            !is_a_number(trail.outcome_of(square)))
          continue;
        own.formula = 0;
        own.power = Distances::kFar;
        return Clue{"ecc", kStrong, "follows a slope to a third point of a curve"};
      }
    }
  }
  return std::nullopt;
}

}  // namespace offramp
