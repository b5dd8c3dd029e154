#include "scan/detect/big_numbers.h"

#include <algorithm>

#include "scan/detect/arithmetic.h"

namespace offramp {
namespace {

// Its operands are all words or else behind pointers, and none is a message.
bool could_be_arithmetic(const Call& call) {
  const bool in_place = call.arguments == 1 && call.pointers == 1;
  return (in_place || works_on_words(call) || call.pointers >= 2) && !call.has(Call::kGivenText) &&
         !call.has(Call::kPlumbing) && !call.has(Call::kComparesMemory);
}

// power(x, n) by way of power(x, n / 2).
bool halves_by_recursion(const FunctionNode& node) {
  const auto has_operands = [](const Call& call) { return call.arguments >= 2; };
  return node.is_recursive && node.cycle_size == 1 && node.measure(kLoops) == 0 &&
         node.measure(kParameters) >= 3 &&
         std::ranges::count_if(node.facts->calls, has_operands) <= 20;
}

// if (is_set(number, i))
bool asks_for_a_bit(const Call& call) {
  return call.arguments == 2 && call.pointers == 1 && call.result == kNowhere &&
         call.operands[0].is_given && !call.operands[0].varies && !call.operands[1].is_pointer &&
         call.operands[1].advances && !call.has(Call::kPlumbing);
}

class BigNumberShapes {
 public:
  explicit BigNumberShapes(const CallGraph& graph) : graph_(graph), distances_(graph.size()) {}

  PlacedClues find() {
    PlacedClues clues;
    for (const std::vector<FunctionId>& group : graph_.bottom_up()) {
      // Karatsuba's multiplication calls itself, so distances need a second round to settle.
      for (size_t round = 0; round < std::min<size_t>(group.size(), 2); ++round) {
        for (const FunctionId id : group) measure_distances(id);
      }
      for (const FunctionId id : group) {
        if (std::optional<Clue> clue = examine(id)) clues.emplace_back(id, std::move(*clue));
      }
    }
    return clues;
  }

 private:
  Working working_of(const FunctionNode& node) const {
    Working working{.node = node, .reads_bits = reads_bits(node)};
    auto site = node.sites.begin();
    for (const Call& call : node.facts->calls) {
      Operation step{&call};
      if (site != node.sites.end() && site->call == &call) {
        step = {&call, &graph_[site->callee], distances_[site->callee]};
        ++site;
      }
      if (!could_be_arithmetic(call) || step.callee == &node) continue;
      working.steps.push_back(step);
      if (step.has(Call::kInLoop) || halves_by_recursion(node)) working.repeated.push_back(step);
    }
    return working;
  }

  void measure_distances(FunctionId id) {
    const FunctionNode& node = graph_[id];
    Distances& own = distances_[id];
    if (node.measure(kLimbProducts) >= (node.measure(kLoops) > 0 ? 1 : 4)) own.product = 0;
    if (node.measure(kReducedProducts) > 0 && node.measure(kInstructions) < 20) own.product = 0;
    if (node.measure(kSums) > 0) own.sum = 0;
    for (const auto& [call, callee] : node.sites) {
      const Distances& below = distances_[callee];
      own.sum = std::min(own.sum, below.sum + 1);
      if (could_be_arithmetic(*call)) own.product = std::min(own.product, below.product + 1);
      own.formula = std::min(own.formula, below.formula + 1);
      own.power = std::min(own.power, below.power + 1);
    }
  }

  // A product without a multiplier: sum = add(sum, sum), and for some bits, sum = add(sum, x).
  static bool doubles_and_adds(const Working& working) {
    return std::ranges::any_of(working.repeated, [&](const Operation& step) {
      return step.has(Call::kRepeatsArgument) && step.call->pointers >= 2 && step.to.sum <= 1 &&
             step.callee->measure(kXors) == 0 && count_calls_of(step, working.repeated) >= 2;
    });
  }

  // Itself, or by bit_of(number, place).
  bool reads_bits(const FunctionNode& node) const {
    if (node.measure(kBitPicks) + node.measure(kVariableShifts) > 0) return true;
    if (halves_by_recursion(node)) return node.measure(kShifts) + node.measure(kDivisions) > 0;
    if (std::ranges::any_of(node.facts->calls, asks_for_a_bit)) return true;
    return std::ranges::any_of(node.sites, [&](const Site& site) {
      const FunctionNode& callee = graph_[site.callee];
      return site.call->has(Call::kInLoop) && callee.reach < 200 &&
             callee.measure(kLimbProducts) == 0 && callee.measure(kShifts) > 0 &&
             callee.measure(kMasks) + callee.measure(kBitPicks) > 0;
    });
  }

  std::optional<Clue> examine(FunctionId id) {
    const Working working = working_of(graph_[id]);
    Distances& own = distances_[id];
    if (own.product > 4 && working.reads_bits && doubles_and_adds(working)) own.product = 0;
    if (weight_of(working.node.clues, "ecc") > 0 && working.node.measure(kDivisions) > 0)
      own.formula = 0;
    if (weight_of(working.node.clues, "rsa") >= kEnough) own.power = 0;
    if (auto clue = examine_scalar_product(working)) return clue;
    if (auto clue = examine_chord(working, own)) return clue;
    if (auto clue = examine_power(working, own)) return clue;
    if (auto clue = examine_two_primes(working, own)) return clue;
    if (auto clue = examine_formula(working, own)) return clue;
    return examine_use_of_power(working, own);
  }

  const CallGraph& graph_;
  std::vector<Distances> distances_;
};

}  // namespace

PlacedClues find_big_number_shapes(const CallGraph& graph) { return BigNumberShapes(graph).find(); }

}  // namespace offramp
