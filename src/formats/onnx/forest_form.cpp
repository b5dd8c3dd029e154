// Folds whatever the graph does to its trees into their leaves, and whatever it does to the
// features into their tests. AdaBoost, bagging, voting and isolation forests all end as plain sums.

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "formats/limits.h"
#include "formats/onnx/forms.h"
#include "formats/onnx/formula.h"

namespace offramp::onnx {
namespace {

// What one atom adds to one score.
struct Share {
  uint32_t score = 0;
  Value atom;
  double weight = 0;
};
using Shares = std::vector<Share>;  // In the order of their scores.

// Gives each leaf the sum of the shares, whose atoms it takes at that leaf's entry in `arguments`.
void fill_leaves(const Algebra& algebra, const Shares& shares, const std::vector<double>& arguments,
                 Tree& tree) {
  tree.first_score = shares.front().score;
  tree.width = shares.back().score - tree.first_score + 1;
  check_limit(arguments.size() * tree.width, kMaxModelNumbers, "leaf values");
  tree.values.assign(arguments.size() * tree.width, 0);
  for (const Share& share : shares) {
    Formula atom(algebra, share.atom);
    for (size_t leaf = 0; leaf < arguments.size(); ++leaf) {
      tree.values[leaf * tree.width + share.score - tree.first_score] +=
          share.weight * atom(arguments[leaf]);
    }
  }
}

class Folder {
 public:
  explicit Folder(const Algebra& algebra) : algebra_(algebra), preimages_(algebra) {}

  // One of the graph's trees.
  void add_tree(uint32_t index, const Shares& shares) {
    const Tree& source = algebra_.trees.forest().trees[index];
    Tree tree{source.nodes};
    for (Node& node : tree.nodes) {
      if (!node.is_leaf()) node.index = test_for(node.index);
    }
    std::vector<double> leaves(source.leaf_count());
    std::iota(leaves.begin(), leaves.end(), 0);
    fill_leaves(algebra_, shares, leaves, tree);
    builder_.add(std::move(tree));
  }

  // Steps along a feature, such as a one-hot encoding, as a tree with a leaf for each step.
  void add_steps(uint32_t feature, const Shares& shares) {
    std::set<double> ends = {DBL_MAX};
    for (const Share& share : shares) {
      const std::vector<double>& cuts = preimages_.pieces(share.atom);
      algebra_.spend(cuts.size() * 16);
      ends.insert(cuts.begin(), cuts.end());
    }
    std::vector<double> steps(ends.begin(), ends.end());
    steps.push_back(NAN);

    // A node is a run of steps, which it halves. The last step is that of a missing value.
    std::vector<std::pair<size_t, size_t>> runs = {{0, steps.size() - 1}};
    const auto describe = [&](size_t node, Tree&) -> std::optional<Split> {
      const auto [first, last] = runs[node];
      if (first == last) return {};
      const size_t middle = (first + last) / 2;
      runs.insert(runs.end(), {{first, middle}, {middle + 1, last}});
      Test test{feature, {steps[middle]}};
      if (steps[middle] == DBL_MAX) test.cuts.clear();
      return Split{test, runs.size() - 2, runs.size() - 1};
    };
    Tree tree = builder_.grow(0, steps.size(), describe);
    fill_leaves(algebra_, shares, steps, tree);
    builder_.add(std::move(tree));
  }

  // A feature's own weight in a score. Where the feature is missing, it adds nothing.
  void add_slope(uint32_t feature, const Share& share) {
    builder_.add({{{}}, share.score, 1, {0}, {{0, {feature}, {share.weight}}}});
  }

  // The columns that the graph's trees test, if any of them mixes features.
  Values mixed_columns() {
    const std::vector<Test>& tests = algebra_.trees.forest().tests;
    const auto mixes = [&](const Test& test) {
      return algebra_[test.feature].source.kind != Source::Kind::kFeature;
    };
    Values columns;
    if (std::ranges::none_of(tests, mixes)) return columns;
    for (const Test& test : tests) {
      if (columns_.emplace(test.feature, columns.size()).second) {
        columns.push_back({.id = test.feature});
      }
    }
    return columns;
  }

  Forest finish(std::vector<double> bias) && { return std::move(builder_).finish(std::move(bias)); }

 private:
  uint32_t test_for(uint32_t index) {
    constexpr uint32_t kUnseen = UINT32_MAX;
    const std::vector<Test>& tests = algebra_.trees.forest().tests;
    tests_.resize(tests.size(), kUnseen);
    if (tests_[index] != kUnseen) return tests_[index];
    Test test = tests[index];
    if (columns_.empty()) {
      test = preimages_.pull_back({.id = test.feature}, test);
    } else {
      // Layers compute in double precision, so the tests take over the rounding.
      if (algebra_[test.feature].single) test = before_rounding(test);
      test.feature = columns_.at(test.feature);
    }
    return tests_[index] = builder_.index_of(std::move(test));
  }

  const Algebra& algebra_;
  Preimages preimages_;
  ForestBuilder builder_;
  std::vector<uint32_t> tests_;           // The new index of each of the graph's tests.
  std::map<uint32_t, uint32_t> columns_;  // The layers' output for each expression, if any.
};

}  // namespace

bool is_tree_like(const Expression& atom) {
  return atom.source.kind == Source::Kind::kTree ||
         (atom.source.kind == Source::Kind::kFeature && atom.stepped);
}

void set_forest(const Algebra& algebra, const Combinations& scores, Model& model) {
  Folder folder(algebra);
  const Values columns = folder.mixed_columns();
  if (!columns.empty()) model.layers = layers_for(algebra, expand(algebra, columns));

  std::vector<double> bias;
  std::map<uint32_t, Shares> by_tree;
  std::map<uint32_t, Shares> by_feature;
  for (const Combination& score : scores) {
    for (const auto& [id, weight] : score.weights) {
      const Expression& atom = algebra[id];
      const Share share{static_cast<uint32_t>(bias.size()), {.id = id}, weight};
      if (atom.source.kind == Source::Kind::kTree) {
        by_tree[atom.source.index].push_back(share);
      } else if (columns.empty() && is_tree_like(atom)) {
        by_feature[atom.source.index].push_back(share);
      } else if (columns.empty() && atom.op == Op::kInput) {
        folder.add_slope(atom.index, share);
      } else {
        refuse(atom);
      }
    }
    bias.push_back(score.bias);
  }
  for (const auto& [tree, shares] : by_tree) folder.add_tree(tree, shares);
  for (const auto& [feature, shares] : by_feature) folder.add_steps(feature, shares);
  model.form = std::move(folder).finish(std::move(bias));
}

// scikit-learn adds a forest's shares in double precision, where 5 whole votes tie with 5, and a
// half and a half with 1. The file has each share divided by the number of trees and rounded to a
// float. So simple fractions are restored, as multiples of a step that 32-bit sums hold exactly.
void even_out_votes(Model& model) {
  constexpr double kSteps = 240;
  constexpr double kNoise = 2e-7;
  auto* forest = std::get_if<Forest>(&model.form);
  if (!forest || std::ranges::any_of(forest->bias, [](double bias) { return bias != 0; })) return;
  const double trees = forest->trees.size();
  for (const Tree& tree : forest->trees) {
    if (tree.width != forest->bias.size() || !tree.linear.empty()) return;
    for (size_t leaf = 0; leaf < tree.leaf_count(); ++leaf) {
      const std::span<const double> shares = tree.leaf(leaf);
      const double vote = std::reduce(shares.begin(), shares.end()) * trees;
      if (!(std::abs(vote - 1) < 1e-5) || std::ranges::min(shares) * trees < -kNoise) return;
    }
  }
  model.scale = Scale::kProbability;
  if (trees == 1) return;

  const double step = std::ldexp(std::floor(0x1p29 / trees / kSteps), -29);
  for (Tree& tree : forest->trees) {
    for (double& share : tree.values) {
      const double steps = share * trees * kSteps;
      const double whole = std::nearbyint(steps) + 0.0;
      share = step * (std::abs(steps - whole) < kNoise * kSteps ? whole : steps);
    }
  }
}

}  // namespace offramp::onnx
