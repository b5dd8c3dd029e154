#include "formats/forest_builder.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "formats/limits.h"

namespace offramp {
namespace {

// Whether no two doubles that round to one float lie on different sides of the cut.
bool lies_between_floats(double cut) {
  return std::isinf(cut) ||
         static_cast<float>(cut) != static_cast<float>(std::nextafter(cut, HUGE_VAL));
}

uint32_t hash_of(const Test& test) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  uint64_t hash = (test.feature * 2 + test.missing_left) * kOdd;
  for (const double cut : test.cuts) {
    // Adding zero turns -0 into 0, which it equals.
    hash = (hash ^ std::bit_cast<uint64_t>(cut + 0.0)) * kOdd;
    hash = (hash ^ (hash >> 32)) * kOdd;
  }
  return hash >> 32;
}

}  // namespace

Test test_of(uint32_t feature, std::vector<double> candidates,
             const std::function<bool(double)>& goes_left) {
  std::erase_if(candidates, [](double x) { return !std::isfinite(x); });
  std::ranges::sort(candidates);
  candidates.push_back(candidates.empty() ? 0 : std::nextafter(candidates.back(), HUGE_VAL));

  // Each candidate now stands for the values between the one before it and itself.
  Test test{.feature = feature, .missing_left = goes_left(NAN)};
  double previous = -HUGE_VAL;
  for (const double x : candidates) {
    if (goes_left(x) != (test.cuts.size() % 2 == 0)) test.cuts.push_back(previous);
    previous = x;
  }
  check_limit(test.cuts.size(), kMaxTestCuts, "bounds in one split");
  return test;
}

uint32_t ForestBuilder::index_of(Test test) {
  const uint32_t hash = hash_of(test);
  const auto is_same = [&](uint32_t index) { return forest_.tests[index] == test; };
  if (const auto index = tests_.find(hash, is_same)) return *index;
  forest_.tests.push_back(std::move(test));
  return tests_.add(hash);
}

void ForestBuilder::check_size(const Tree& tree) const {
  check_limit(nodes_ + tree.nodes.size(), kMaxTreeNodes, "tree nodes");
  check_limit(values_ + tree.values.size(), kMaxModelNumbers, "leaf values");
}

Tree ForestBuilder::grow(size_t root, size_t splits, const Describe& describe) {
  struct Visit {
    size_t node;
    uint32_t place;
    uint32_t depth;
  };
  std::vector<Visit> pending = {{root, 0, 0}};
  Tree tree{.nodes = {{}}};
  uint32_t leaves = 0;
  while (!pending.empty()) {
    const Visit visit = pending.back();
    pending.pop_back();
    check_limit(visit.depth, kMaxTreeDepth, "levels in a tree, or a cycle");
    check_size(tree);

    std::optional<Split> split = describe(visit.node, tree);
    if (!split) {
      tree.nodes[visit.place].index = leaves++;
      continue;
    }
    if (splits-- == 0) throw Error("it is damaged: tree {} has a cycle", forest_.trees.size());
    const uint32_t left = tree.nodes.size();
    tree.nodes[visit.place] = {index_of(std::move(split->test)), left, left + 1};
    tree.nodes.resize(left + 2);
    pending.push_back({split->right, left + 1, visit.depth + 1});
    pending.push_back({split->left, left, visit.depth + 1});
  }
  return tree;
}

void ForestBuilder::add(Tree tree) {
  check_size(tree);
  check_limit(forest_.trees.size() + 1, kMaxTrees, "trees");
  nodes_ += tree.nodes.size();
  values_ += tree.values.size();
  forest_.trees.push_back(std::move(tree));
}

Forest ForestBuilder::finish(std::vector<double> bias) && {
  if (forest_.trees.empty()) throw Error("it has no trees; train it for at least one round");
  forest_.bias = std::move(bias);
  forest_.single_precision = std::ranges::all_of(forest_.tests, [](const Test& test) {
    return std::ranges::all_of(test.cuts, lies_between_floats);
  });
  return std::move(forest_);
}

}  // namespace offramp
