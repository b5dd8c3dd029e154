#include "engine/forest_walk.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "model/evaluate.h"

namespace offramp {
namespace {

constexpr size_t kTreesInStep = 10;

// Slot 0 holds zero, for leaves to test.
uint32_t slot_of(uint32_t feature, bool missing_is_low) {
  return 2 * feature + (missing_is_low ? 1 : 2);
}

const double* fill_slots(std::span<const double> row) {
  thread_local std::vector<double> slots;
  slots.resize(2 * row.size() + 1);
  for (size_t i = 0; i < row.size(); ++i) {
    slots[slot_of(i, true)] = std::max(-HUGE_VAL, row[i]);
    slots[slot_of(i, false)] = row[i];
  }
  return slots.data();
}

}  // namespace

ForestWalk::ForestWalk(const Model& model)
    : model_(model), forest_(std::get<Forest>(model.form)), kind_(leaf_kind(forest_)) {
  for (const Tree& tree : forest_.trees) add_tree(tree);
  while (roots_.size() % kTreesInStep != 0) roots_.push_back(roots_.back());

  if (kind_ == LeafKind::kClass) classes_ = leaf_classes(model);
  if (kind_ != LeafKind::kInteger) return;
  const FixedPoint fixed = fixed_point_for(forest_);
  rule_ = rule_in_units(model, fixed);
  for (const double value : forest_.bias) bias_.push_back(fixed(value));
  for (const Tree& tree : forest_.trees) values_.push_back(integer_values(tree, fixed));
}

// A fork may be copied to wherever it is needed. A leaf's copies lead to its first place.
void ForestWalk::add_tree(const Tree& tree) {
  std::vector<Fork> made(tree.nodes.size());
  for (size_t i = made.size(); i-- > 0;) {
    const Node& node = tree.nodes[i];
    if (node.is_leaf()) {
      made[i] = forks_.emplace_back(0, 0, forks_.size());
      leaf_at_.resize(forks_.size(), node.index);
      continue;
    }
    const Test& test = forest_.tests[node.index];
    std::vector<double> cuts = test.cuts;
    // Only a missing value is above this cut, and it is to end on the right.
    if (!test.missing_left && cuts.size() % 2 == 0) cuts.push_back(HUGE_VAL);
    made[i] = add_forks(cuts, slot_of(test.feature, test.missing_left), made[node.left],
                        made[node.right]);
  }
  roots_.push_back(forks_.size());
  forks_.push_back(made.front());
}

// A binary search of the cuts. Below the first it ends at `below`, and each cut swaps the two.
ForestWalk::Fork ForestWalk::add_forks(std::span<const double> cuts, uint32_t slot, Fork below,
                                       Fork other) {
  if (cuts.empty()) return below;
  const size_t middle = cuts.size() / 2;
  const Fork left = add_forks(cuts.first(middle), slot, below, other);
  if (middle % 2 == 0) std::swap(below, other);
  const Fork right = add_forks(cuts.subspan(middle + 1), slot, below, other);
  const Fork fork{cuts[middle], slot, static_cast<uint32_t>(forks_.size())};
  forks_.insert(forks_.end(), {left, right});
  return fork;
}

void ForestWalk::find_leaves(const double* slots, std::span<uint32_t> leaves) const {
  for (size_t first = 0; first < roots_.size(); first += kTreesInStep) {
    std::array<uint32_t, kTreesInStep> places;
#pragma GCC unroll 16
    for (size_t i = 0; i < kTreesInStep; ++i) places[i] = roots_[first + i];
    for (uint32_t moved = 1; moved != 0;) {
      moved = 0;
#pragma GCC unroll 16
      for (size_t i = 0; i < kTreesInStep; ++i) {
        const Fork& fork = forks_[places[i]];
        moved |= fork.slot;
        places[i] = fork.next(slots);
      }
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kTreesInStep; ++i) leaves[first + i] = leaf_at_[places[i]];
  }
}

uint32_t ForestWalk::classify(std::span<const double> row) const {
  const double* const slots = fill_slots(row);
  if (kind_ == LeafKind::kClass) {
    const Fork* fork = &forks_[roots_.front()];
    while (fork->slot != 0) fork = &forks_[fork->next(slots)];
    return classes_[leaf_at_[fork->left]];
  }

  thread_local std::vector<uint32_t> leaves;
  thread_local std::vector<double> scores;
  leaves.resize(roots_.size());
  find_leaves(slots, leaves);

  const bool linear = kind_ == LeafKind::kLinear;
  scores = linear ? forest_.bias : bias_;
  for (size_t i = 0; i < forest_.trees.size(); ++i) {
    const Tree& tree = forest_.trees[i];
    for (size_t score = 0; score < tree.width; ++score) {
      scores[tree.first_score + score] +=
          linear ? linear_leaf_value(tree, leaves[i], score, [&](size_t f) { return row[f]; })
                 : values_[i][leaves[i] * tree.width + score];
    }
  }
  return decide(linear ? model_ : rule_, scores);
}

}  // namespace offramp
