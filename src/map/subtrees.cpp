#include "map/subtrees.h"

#include <set>

#include "map/overrides.h"
#include "model/fixed_point.h"
#include "support/parallel.h"

namespace offramp {
namespace {

using Values = std::vector<int64_t>;

// A tree on keys, in preorder. A split's index is its question, with "no" to the left; a leaf's is
// its values, and number 0 is all zeros. No split is constant, or has two equal leaves.
struct KeyTree {
  std::vector<Node> nodes;
  Numbering<Question> questions;
  Numbering<Values> values;
};

uint32_t copy_subtree(KeyTree& copy, const Tree& tree, uint32_t from,
                      std::span<const RestatedTest> tests, std::span<const Values> leaves) {
  const Node& node = tree.nodes[from];
  const auto at = static_cast<uint32_t>(copy.nodes.size());
  if (node.is_leaf()) {
    copy.nodes.push_back({copy.values(leaves[node.index])});
    return at;
  }
  const auto& [question, no_goes_left] = tests[node.index];
  const auto copy_child = [&](bool left) {
    return copy_subtree(copy, tree, left ? node.left : node.right, tests, leaves);
  };
  if (question.flips.empty()) return copy_child(no_goes_left);

  copy.nodes.emplace_back();
  const uint32_t no = copy_child(no_goes_left);
  const uint32_t yes = copy_child(!no_goes_left);
  copy.nodes[at] = {copy.questions(question), no, yes};
  if (copy.nodes.size() == at + 3 && copy.nodes[no].index == copy.nodes[yes].index) {
    copy.nodes[at] = copy.nodes[no];
    copy.nodes.resize(at + 1);
  }
  return at;
}

class Cutter {
 public:
  explicit Cutter(const KeyTree& tree) : tree_(tree), parents_(tree.nodes.size()) {
    for (uint32_t i = 0; i < parents_.size(); ++i) {
      const Node& node = tree.nodes[i];
      if (!node.is_leaf()) parents_[node.left] = parents_[node.right] = i;
    }
  }

  // Runs of leaves, as few as the limit allows and about equally large.
  std::vector<Subtree> cut(size_t most_questions) const {
    std::vector<uint32_t> ends = run_ends(most_questions);
    for (size_t limit = most_questions; ends.size() > 1 && limit > 8;) {
      limit -= limit / 8;
      std::vector<uint32_t> evener = run_ends(limit);
      if (evener.size() > ends.size()) break;
      ends = std::move(evener);
    }
    std::vector<Subtree> subtrees;
    for (size_t i = 0; i < ends.size(); ++i) {
      subtrees.push_back(subtree(i == 0 ? 0 : ends[i - 1], ends[i]));
    }
    return subtrees;
  }

 private:
  std::vector<uint32_t> run_ends(size_t most_questions) const {
    std::vector<uint32_t> ends;
    std::set<uint32_t> asked;
    const auto ask_path = [&](uint32_t leaf) {
      for (uint32_t at = leaf; at != 0; at = parents_[at]) {
        asked.insert(tree_.nodes[parents_[at]].index);
      }
    };
    for (uint32_t i = 0; i < parents_.size(); ++i) {
      if (!tree_.nodes[i].is_leaf()) continue;
      const size_t before = asked.size();
      ask_path(i);
      if (before > 0 && asked.size() > std::max(before, most_questions)) {
        ends.push_back(i);
        asked.clear();
        ask_path(i);
      }
    }
    ends.push_back(parents_.size());
    return ends;
  }

  Subtree subtree(uint32_t begin, uint32_t end) const {
    std::vector<Node> nodes = tree_.nodes;
    for (uint32_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i].is_leaf() && (i < begin || i >= end)) nodes[i].index = 0;
    }
    const Overrides overrides = fewest_overrides(nodes);

    Subtree part{.otherwise = tree_.values[overrides.otherwise], .leaves = (end - begin + 1) / 2};
    Numbering<uint32_t> asked;
    for (const auto [node, value] : overrides.entries) {
      LeafRule& rule = part.rules.emplace_back(LeafRule{{}, tree_.values[value]});
      for (uint32_t at = node; at != 0; at = parents_[at]) {
        const Node& parent = nodes[parents_[at]];
        rule.conditions.push_back({asked(parent.index), parent.right == at});
      }
    }
    for (uint32_t i = 0; i < asked.size(); ++i) part.questions.push_back(tree_.questions[asked[i]]);
    return part;
  }

  const KeyTree& tree_;
  std::vector<uint32_t> parents_;
};

std::vector<Values> leaf_values(const Model& model, const Tree& tree, bool as_classes,
                                FixedPoint fixed) {
  std::vector<Values> leaves(tree.leaf_count());
  const std::vector<uint32_t> classes = as_classes ? leaf_classes(model) : std::vector<uint32_t>();
  for (size_t leaf = 0; leaf < leaves.size(); ++leaf) {
    if (as_classes) {
      leaves[leaf] = {classes[leaf]};
    } else {
      for (const double value : tree.leaf(leaf)) leaves[leaf].push_back(fixed(value));
    }
  }
  return leaves;
}

}  // namespace

std::vector<Subtree> subtrees_of(const Model& model, const Pipeline& pipeline, bool as_classes,
                                 size_t most_questions) {
  const auto& forest = std::get<Forest>(model.form);
  const FixedPoint fixed = fixed_point_for(forest);
  std::vector<RestatedTest> tests;
  tests.reserve(forest.tests.size());
  for (const Test& test : forest.tests) tests.push_back(restate(test, pipeline));

  std::vector<std::vector<Subtree>> parts(forest.trees.size());
  parallel_for(parts.size(), [&](size_t index) {
    const Tree& tree = forest.trees[index];
    const std::vector<Values> leaves = leaf_values(model, tree, as_classes, fixed);
    KeyTree on_keys;
    on_keys.values(Values(leaves.front().size()));
    copy_subtree(on_keys, tree, 0, tests, leaves);
    parts[index] = Cutter(on_keys).cut(most_questions);
    for (Subtree& part : parts[index]) {
      part.tree = index;
      part.first_score = as_classes ? 0 : tree.first_score;
      // A tree that is whole leaves room for one whose leaves do not merge.
      if (parts[index].size() == 1) part.leaves = leaves.size();
    }
  });

  std::vector<Subtree> all;
  for (auto& some : parts) std::ranges::move(some, std::back_inserter(all));
  return all;
}

}  // namespace offramp
