#include "classify/explain.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "model/evaluate.h"

namespace offramp {
namespace {

using Row = std::span<const double>;

constexpr size_t kMostContributions = 3;

// Where the margin of classes i < j stands among a one-vs-one model's scores.
size_t pair_place(size_t classes, size_t i, size_t j) {
  return i * (2 * classes - i - 1) / 2 + j - i - 1;
}

Contest contest_of(const Model& model, Row row) {
  std::vector<double> merits = scores(model, row);
  if (model.rule == Rule::kPairwise) {
    std::vector<double> votes(model.labels.size());
    for (size_t i = 0; i < votes.size(); ++i) {
      for (size_t j = i + 1; j < votes.size(); ++j) {
        ++votes[merits[pair_place(votes.size(), i, j)] > 0 ? i : j];
      }
    }
    merits = votes;
  }
  const auto best = std::ranges::max_element(merits);
  const double highest = std::exchange(*best, -HUGE_VAL);
  const auto next = std::ranges::max_element(merits);
  return {static_cast<uint32_t>(best - merits.begin()),
          static_cast<uint32_t>(next - merits.begin()), highest - *next};
}

// What a part of the model, which adds `score(i)` to score i, does for the best against the next.
double favour(const Model& model, Contest contest, const std::function<double(size_t)>& score) {
  if (model.rule == Rule::kHighest) return score(contest.best) - score(contest.next);
  const auto [i, j] = std::minmax(contest.best, contest.next);
  return (i == contest.best ? 1 : -1) * score(pair_place(model.labels.size(), i, j));
}

std::vector<Condition> rule_of(const Forest& forest, const Tree& tree, Row row) {
  std::vector<Condition> rule;
  for (const Node* node = tree.nodes.data(); !node->is_leaf();) {
    const Test& test = forest.tests[node->index];
    const double value = row[test.feature];
    auto condition = std::ranges::find(rule, test.feature, &Condition::feature);
    if (condition == rule.end()) condition = rule.insert(condition, {test.feature, value});
    for (const double cut : test.cuts) {
      if (cut < value) condition->above = std::max(condition->above, cut);
      if (cut >= value) condition->at_most = std::min(condition->at_most, cut);
    }
    node = &tree.nodes[test.goes_left(value) ? node->left : node->right];
  }
  return rule;
}

size_t strongest_tree(const Model& model, const Forest& forest, Contest contest, Row row) {
  std::vector<double> favours;
  for (const Tree& tree : forest.trees) {
    const std::span<const double> leaf = tree.leaf(find_leaf(forest, tree, row));
    favours.push_back(favour(model, contest, [&](size_t score) {
      const bool adds = score >= tree.first_score && score - tree.first_score < leaf.size();
      return adds ? leaf[score - tree.first_score] : 0;
    }));
  }
  return std::ranges::max_element(favours) - favours.begin();
}

std::vector<Contribution> contributions_of(const Model& model, const Polynomial& polynomial,
                                           Contest contest, Row row) {
  std::vector<Contribution> found;
  for (uint32_t i = 0; i < row.size(); ++i) {
    const auto term = [&](size_t score) { return polynomial.terms[score][i].at(row[i]); };
    const double amount = favour(model, contest, term);
    if (amount > 0) found.push_back({i, row[i], amount});
  }
  std::ranges::stable_sort(found, std::greater(), &Contribution::amount);
  found.resize(std::min(found.size(), kMostContributions));
  return found;
}

}  // namespace

Explanation explain(const Model& model, Row row) {
  if (model.labels.size() < 2) return {};
  // Behind layers, a form's inputs are not features that a user would know.
  if (!model.layers.empty()) return {contest_of(model, row)};

  const auto* forest = std::get_if<Forest>(&model.form);
  if (forest != nullptr && forest->trees.size() == 1 && forest->trees.front().linear.empty()) {
    return {.rule = rule_of(*forest, forest->trees.front(), row)};
  }
  Explanation why{contest_of(model, row)};
  if (forest != nullptr && !forest->trees.empty()) {
    why.tree = strongest_tree(model, *forest, *why.contest, row);
    why.rule = rule_of(*forest, forest->trees[*why.tree], row);
  }
  if (const auto* polynomial = std::get_if<Polynomial>(&model.form)) {
    why.contributions = contributions_of(model, *polynomial, *why.contest, row);
  }
  return why;
}

}  // namespace offramp
