#include "formats/onnx/decision.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "formats/limits.h"
#include "formats/onnx/formula.h"

namespace offramp::onnx {
namespace {

bool chooses(Op op) {
  return op == Op::kArgMax || op == Op::kVote || op == Op::kLess || op == Op::kLessOrEqual ||
         op == Op::kSign;
}

// The expression that chooses the class. What lies between it and the label only renames that.
Value choice_behind(const Algebra& algebra, Value label) {
  if (label.known()) throw Error("its label does not depend on its input");
  const auto unknown = [](Value arg) { return !arg.known(); };
  while (!chooses(algebra[label].op)) {
    const Values& args = algebra[label].args;
    if (std::ranges::count_if(args, unknown) != 1) refuse(algebra[label]);
    label = *std::ranges::find_if(args, unknown);
  }
  return label;
}

// The value that the choice takes for each class.
std::vector<double> outcomes_of(const Expression& choice) {
  if (choice.op == Op::kLess) return {0, 1};
  if (choice.op == Op::kLessOrEqual) return {1, 0};
  if (choice.op == Op::kSign) return {-1, 1};
  std::vector<double> outcomes(choice.op == Op::kVote ? choice.index : choice.args.size());
  check_limit(outcomes.size(), kMaxModelClasses, "classes");
  std::iota(outcomes.begin(), outcomes.end(), 0);
  return outcomes;
}

Combinations scores_of(const Algebra& algebra, const Expression& choice) {
  Combinations args = expand(algebra, choice.args);
  if (choice.op == Op::kArgMax || choice.op == Op::kVote) return args;
  if (choice.op == Op::kSign) return {{}, args[0]};
  args[0].add(args[1], -1);
  return {{}, args[0].times(choice.op == Op::kLess ? -1 : 1)};
}

std::string label_text(const Algebra& algebra, double value, Type type) {
  if (type == Type::kString) return algebra.text_for(value);
  if (std::abs(value) < 0x1p53) return fmt::format("{:.0f}", value + 0.0);
  throw Error("its label {} is too large to be exact; use strings as labels", value);
}

// If the scores count the votes of every pair of classes, the pairs' own scores.
std::optional<Values> pairs_behind(const Algebra& algebra, const Combinations& scores) {
  std::map<uint32_t, Value> duels;
  for (const Combination& score : scores) {
    for (const auto& [atom, weight] : score.weights) {
      if (algebra[atom].op != Op::kLess || !algebra[atom].args[0].is(0)) return {};
      duels.emplace(atom, algebra[atom].args[1]);
    }
  }
  if (duels.size() != scores.size() * (scores.size() - 1) / 2) return {};
  Combinations votes(scores.size());
  Values pairs;
  auto duel = duels.begin();
  for (size_t i = 0; i < scores.size(); ++i) {
    for (size_t j = i + 1; j < scores.size(); ++j, ++duel) {
      votes[i].add({0, {{duel->first, 1}}}, 1);
      votes[j].add({1, {{duel->first, -1}}}, 1);
      pairs.push_back(duel->second);
    }
  }
  return votes == scores ? std::optional(pairs) : std::nullopt;
}

// The two scores as {0, margin}, where that is what they come to.
Combinations as_margin(const Algebra& algebra, Combinations scores) {
  Combination difference = scores[1];
  difference.add(scores[0], -1);
  if (Combination margin = same_sign(algebra, difference); margin != difference) {
    return {{}, std::move(margin)};
  }
  Combination total = scores[0];
  total.add(scores[1], 1);
  if (algebra.is_own || !total.weights.empty()) return scores;
  // For two classes, skl2onnx's OneVsRestClassifier takes a linear margin m for a probability, and
  // gives {1 - m, m}. scikit-learn compares m with zero.
  const auto is_input = [&](const auto& term) { return algebra[term.first].op == Op::kInput; };
  const bool mistaken = algebra.from_sklearn && std::abs(total.bias - 1) < 1e-6 &&
                        std::ranges::any_of(scores[1].weights, is_input);
  if (total.bias == 0 || mistaken) scores[0] = {};
  return scores;
}

}  // namespace

Decision decision_of(const Algebra& algebra, Value label, Type type) {
  const Value chosen = choice_behind(algebra, label);
  const Expression& choice = algebra[chosen];
  Decision decision;
  Formula rename(algebra, label, chosen);
  for (const double outcome : outcomes_of(choice)) {
    decision.labels.push_back(label_text(algebra, rename(outcome), type));
  }
  if (decision.labels.size() < 2) refuse(choice);

  Combinations scores = scores_of(algebra, choice);
  if (choice.op == Op::kVote) return {decision.labels, Rule::kPairwise, std::move(scores)};
  if (const std::optional<Values> pairs = pairs_behind(algebra, scores)) {
    return {decision.labels, Rule::kPairwise, expand(algebra, *pairs)};
  }
  decision.scores = same_order(algebra, std::move(scores));
  if (decision.scores.size() == 2) decision.scores = as_margin(algebra, decision.scores);
  return decision;
}

}  // namespace offramp::onnx
