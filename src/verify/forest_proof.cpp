// Trees. Each tree's tables must add what its leaf adds, give or take a constant; and those
// constants and the starting values must add up to the model's bias. The walk goes down the model's
// tree with the box of rows that reach each node, and the entries that can still match them.

#include <algorithm>
#include <map>

#include "model/fixed_point.h"
#include "support/parallel.h"
#include "verify/grid.h"
#include "verify/proof.h"

namespace offramp {
namespace {

constexpr size_t kDoubtsPerTree = 16;

struct Candidate {
  size_t account = 0;
  const Entry* entry = nullptr;
  Box box;
};

// In the order of their tables, and in each table in the order of matching.
using Candidates = std::vector<const Candidate*>;

// What the tables add less what the leaf adds, and the boxes where that is so.
using Differences = std::map<Amounts, std::vector<Box>>;

class Walk {
 public:
  Walk(const Forest& forest, const Tree& tree, const Grid& grid, const Ledger& ledger,
       std::span<const Account* const> accounts, std::span<const Amounts> leaves)
      : forest_(forest),
        tree_(tree),
        grid_(grid),
        ledger_(ledger),
        accounts_(accounts),
        leaves_(leaves),
        boxes_left_(16 * leaves.size() + 65536) {}

  Differences run() {
    std::vector<Candidate> all;
    for (size_t i = 0; i < accounts_.size(); ++i) {
      for (const Entry& entry : accounts_[i]->table->entries) {
        for (Box& box : grid_.matching(*accounts_[i]->table, entry)) {
          all.push_back({i, &entry, std::move(box)});
        }
      }
    }
    Candidates candidates;
    for (const Candidate& candidate : all) candidates.push_back(&candidate);
    descend(tree_.nodes[0], grid_.everything(), candidates);
    if (boxes_left_ == 0 && differences_.size() == 1) {
      throw Unprovable("the entries cut the model's leaves into too many pieces");
    }
    return std::move(differences_);
  }

 private:
  // Drops those that miss the box, or come after one of their table that covers it.
  Candidates still_possible(const Box& box, std::span<const Candidate* const> candidates) const {
    Candidates kept;
    std::optional<size_t> covered;
    for (const Candidate* candidate : candidates) {
      if (candidate->account == covered || !grid_.overlap(candidate->box, box)) continue;
      kept.push_back(candidate);
      if (Grid::contains(candidate->box, box)) covered = candidate->account;
    }
    return kept;
  }

  void descend(const Node& node, const Box& box, const Candidates& from_above) {
    if (grid_.is_empty(box)) return;
    if (node.is_leaf()) {
      Amounts difference = leaves_[node.index];
      for (uint64_t& amount : difference) amount = -amount;
      return resolve(box, from_above, difference);
    }
    const Candidates candidates = still_possible(box, from_above);
    const Test& test = forest_.tests[node.index];
    descend(tree_.nodes[node.left], grid_.side(box, test, true), candidates);
    descend(tree_.nodes[node.right], grid_.side(box, test, false), candidates);
  }

  // Cuts a leaf's box until each table has one outcome in each piece.
  void resolve(Box box, std::span<const Candidate* const> pending, Amounts difference) {
    if (boxes_left_ == 0) return;
    const Candidates candidates = still_possible(box, pending);
    if (candidates.empty()) {
      --boxes_left_;
      for (uint64_t& amount : difference) amount = ledger_.as_signed(amount);
      return differences_[difference].push_back(std::move(box));
    }
    const Candidate& first = *candidates.front();
    const auto later = std::span(candidates).subspan(1);
    for (Box& outside : grid_.cut(box, first.box)) resolve(std::move(outside), later, difference);

    accounts_[first.account]->add(*first.entry, difference);
    const auto next_table = std::ranges::upper_bound(later, first.account, {}, &Candidate::account);
    resolve(std::move(box), {next_table, later.end()}, std::move(difference));
  }

  const Forest& forest_;
  const Tree& tree_;
  const Grid& grid_;
  const Ledger& ledger_;
  std::span<const Account* const> accounts_;
  std::span<const Amounts> leaves_;
  size_t boxes_left_;
  Differences differences_;
};

class ForestProver {
 public:
  ForestProver(const Model& model, const Pipeline& pipeline, const Ledger& ledger)
      : model_(model),
        forest_(std::get<Forest>(model.form)),
        pipeline_(pipeline),
        ledger_(ledger),
        direct_(gives_class_directly(pipeline)),
        fixed_(fixed_point_for(forest_)),
        axes_(axes_of(forest_, pipeline, ledger.coders)),
        accounts_(forest_.trees.size()) {
    if (direct_ ? forest_.trees.size() != 1
                : ledger.bits < 32 || pipeline.fraction_bits != fixed_.fraction_bits) {
      throw Unprovable("the tables' scores are not on this model's scale");
    }
    for (const Account& account : ledger.accounts) {
      if (account.table->entries.empty()) continue;
      const uint32_t tree = account.table->tree.value_or(UINT32_MAX);
      if (tree >= accounts_.size()) {
        throw Unprovable("table {} belongs to no tree of the model", account.table->name);
      }
      accounts_[tree].push_back(&account);
    }
  }

  Proof prove() const {
    std::vector<Amounts> constants(forest_.trees.size());
    std::vector<std::vector<Doubt>> doubts(forest_.trees.size());
    parallel_for(constants.size(), [&](size_t i) { constants[i] = check_tree(i, doubts[i]); });

    // Each leaf and the bias are off by half a unit at most, in each of two scores.
    Proof proof{direct_ ? 0 : static_cast<double>(forest_.trees.size() + 2) * fixed_.unit()};
    for (auto& some : doubts) std::ranges::move(some, std::back_inserter(proof.doubts));

    Amounts excess = ledger_.start;
    for (size_t i = 0; i < excess.size(); ++i) {
      for (const Amounts& constant : constants) excess[i] += constant[i];
      if (!direct_) excess[i] -= fixed_(forest_.bias[i]);
    }
    if (std::ranges::any_of(excess, [&](uint64_t x) { return ledger_.as_signed(x) != 0; })) {
      proof.doubts.push_back({"the starting values are not the model's", {}, shift(excess)});
    }
    return proof;
  }

 private:
  // The constant that the tree's tables are off by. Where they are off by anything else is a doubt.
  Amounts check_tree(size_t index, std::vector<Doubt>& doubts) const {
    const Tree& tree = forest_.trees[index];
    std::vector<const Test*> tests;
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf()) tests.push_back(&forest_.tests[node.index]);
    }
    const Grid grid(pipeline_, axes_, tests, accounts_[index]);
    const std::vector<Amounts> leaves = leaves_of(tree);
    const Differences differences =
        Walk(forest_, tree, grid, ledger_, accounts_[index], leaves).run();

    const auto commonest = std::ranges::max_element(
        differences, {}, [](const auto& difference) { return difference.second.size(); });
    const Amounts constant =
        direct_ ? Amounts{static_cast<uint64_t>(ledger_.as_signed(-ledger_.start[0]))}
                : commonest->first;
    for (const auto& [found, boxes] : differences) {
      Amounts difference = found;
      if (difference == constant) continue;
      for (size_t i = 0; i < constant.size(); ++i) difference[i] -= constant[i];
      for (size_t i = 0; i < boxes.size() && doubts.size() < kDoubtsPerTree; ++i) {
        doubts.push_back({fmt::format("the entries do not give the leaves of tree {}", index),
                          grid.region(boxes[i]), shift(difference)});
      }
    }
    return constant;
  }

  std::vector<Amounts> leaves_of(const Tree& tree) const {
    std::vector<Amounts> leaves;
    if (direct_) {
      for (const uint32_t label : leaf_classes(model_)) leaves.push_back({label});
      return leaves;
    }
    for (size_t leaf = 0; leaf < tree.leaf_count(); ++leaf) {
      Amounts& amounts = leaves.emplace_back(ledger_.start.size());
      for (size_t i = 0; i < tree.width; ++i) {
        amounts[tree.first_score + i] = fixed_(tree.leaf(leaf)[i]);
      }
    }
    return leaves;
  }

  std::vector<double> shift(const Amounts& amounts) const {
    std::vector<double> scores;
    if (direct_) return scores;
    for (const uint64_t amount : amounts) {
      scores.push_back(static_cast<double>(ledger_.as_signed(amount)) * fixed_.unit());
    }
    return scores;
  }

  const Model& model_;
  const Forest& forest_;
  const Pipeline& pipeline_;
  const Ledger& ledger_;
  bool direct_;
  FixedPoint fixed_;
  std::vector<Axis> axes_;
  std::vector<std::vector<const Account*>> accounts_;  // For each tree.
};

}  // namespace

Proof prove_forest(const Model& model, const Pipeline& pipeline, const Ledger& ledger) {
  const auto& forest = std::get<Forest>(model.form);
  const auto is_plain = [](const Tree& tree) { return tree.linear.empty(); };
  if (ledger.gather != nullptr || !std::ranges::all_of(forest.trees, is_plain)) {
    throw Unprovable("the tables are for another family of models");
  }
  if (pipeline.source == Source::kFloat32 && !forest.single_precision) {
    throw Unprovable("the tables read 32-bit floats, and the model needs 64");
  }
  return ForestProver(model, pipeline, ledger).prove();
}

}  // namespace offramp
