#include "train/grown_tree.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

namespace offramp {
namespace {

// Gives trees that ask the same question the same test.
class TestIndex {
 public:
  explicit TestIndex(Forest& forest) : forest_(forest) {}

  uint32_t number_of(const GrownNode& node) {
    const auto [found, is_new] = numbers_.try_emplace(
        std::tuple(node.feature, node.threshold, node.missing_left), forest_.tests.size());
    if (is_new) {
      forest_.tests.push_back({node.feature, {cut_of_float(node.threshold)}, node.missing_left});
    }
    return found->second;
  }

 private:
  Forest& forest_;
  std::map<std::tuple<uint32_t, float, bool>, uint32_t> numbers_;
};

Tree cut_back(const GrownTree& grown, TreeSize size, float vote, TestIndex& tests) {
  struct Visit {
    uint32_t node;
    size_t depth;
  };
  Tree tree{.width = static_cast<uint32_t>(grown.classes)};
  tree.values.reserve(std::min(grown.leaves(), size.leaves) * grown.classes);
  std::vector<Visit> order = {{0, 0}};
  for (size_t i = 0; i < order.size(); ++i) {
    const auto [at, depth] = order[i];
    const GrownNode& node = grown.nodes[at];
    if (node.left == 0 || depth == size.depth || node.left >= 2 * size.leaves - 1) {
      tree.nodes.push_back({.index = static_cast<uint32_t>(tree.leaf_count())});
      for (const float share : grown.shares_at(at)) tree.values.push_back(share * vote);
      continue;
    }
    const auto left = static_cast<uint32_t>(order.size());
    tree.nodes.push_back({tests.number_of(node), left, left + 1});
    order.push_back({node.left, depth + 1});
    order.push_back({node.left + 1, depth + 1});
  }
  return tree;
}

}  // namespace

Model to_model(const Dataset& data, std::span<const GrownTree> trees, TreeSize size) {
  Forest forest{.bias = std::vector<double>(data.labels.size())};
  TestIndex tests(forest);
  const float vote = 1 / static_cast<float>(trees.size());
  for (const GrownTree& tree : trees) forest.trees.push_back(cut_back(tree, size, vote, tests));
  return {.features = data.features,
          .labels = data.labels,
          .form = std::move(forest),
          .scale = Scale::kProbability};
}

std::vector<double> accuracy_by_leaves(const GrownTree& tree, const Dataset& data,
                                       const Weights& weights) {
  std::vector<uint32_t> answers(tree.nodes.size());
  for (size_t node = 0; node < answers.size(); ++node) {
    const std::span<const float> shares = tree.shares_at(node);
    answers[node] = std::ranges::max_element(shares) - shares.begin();
  }
  // First the change that each split makes, then the running sum.
  std::vector<double> right(tree.leaves());
  for (size_t row = 0; row < data.size(); ++row) {
    if (weights[row] == 0) continue;
    double before = 0;
    for (uint32_t at = 0;;) {
      const double now = answers[at] == data.classes[row] ? weights[row] : 0;
      right[(at + 1) / 2] += now - std::exchange(before, now);
      const GrownNode& node = tree.nodes[at];
      if (node.left == 0) break;
      const float value = data.row(row)[node.feature];
      const bool goes_left = std::isnan(value) ? node.missing_left : value <= node.threshold;
      at = node.left + (goes_left ? 0 : 1);
    }
  }
  std::partial_sum(right.begin(), right.end(), right.begin());
  const double all = total(weights);
  for (double& share : right) share /= all;
  return right;
}

}  // namespace offramp
