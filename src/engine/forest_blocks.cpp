#include "engine/forest_blocks.h"

#include <algorithm>
#include <array>

#include "engine/decide.h"
#include "engine/forest_kernels.h"

namespace offramp {
namespace {

size_t round_up(size_t count, size_t step) { return (count + step - 1) / step * step; }

template <typename Score>
Columns<Score>& start_scores(std::span<const Score> bias, size_t rows) {
  Columns<Score>& scores = scratch<Score, struct ScoreColumns>(bias.size(), rows);
  for (size_t i = 0; i < bias.size(); ++i) std::fill_n(scores.column(i), kBlockRows, bias[i]);
  return scores;
}

}  // namespace

template <typename Value>
ForestBlocks<Value>::ForestBlocks(const Model& model)
    : model_(model),
      forest_(std::get<Forest>(model.form)),
      kind_(leaf_kind(forest_)),
      circuit_(kind_ == LeafKind::kClass ? ForestCircuit<Value>(forest_, leaf_classes(model))
                                         : ForestCircuit<Value>(forest_)) {
  if (kind_ == LeafKind::kInteger) make_tables();
}

template <typename Value>
void ForestBlocks<Value>::make_tables() {
  const FixedPoint fixed = fixed_point_for(forest_);
  rule_ = rule_in_units(model_, fixed);
  for (const double value : forest_.bias) bias_.push_back(fixed(value));
  if (std::ranges::any_of(forest_.trees, [](const Tree& tree) { return tree.width > 1; })) {
    width_ = round_up(bias_.size(), kScorePadding);
    bias_.resize(width_, INT32_MIN);
  }

  for (size_t i = 0; i < forest_.trees.size(); ++i) {
    const Tree& tree = forest_.trees[i];
    const std::vector<int32_t> values = integer_values(tree, fixed);
    const std::span<const uint32_t> leaves = circuit_.leaves(i);
    auto& table = tables_.emplace_back(round_up(leaves.size() * width_, kTablePadding));
    const size_t first = width_ > 1 ? tree.first_score : 0;
    for (size_t code = 0; code < leaves.size(); ++code) {
      std::copy_n(&values[leaves[code] * tree.width], tree.width, &table[code * width_ + first]);
    }
  }
}

template <typename Value>
void ForestBlocks<Value>::classify(Block<Value> block, uint32_t* classes) const {
  Simulation simulation = circuit_.start(block);
  if (kind_ == LeafKind::kClass) return simulation.get(classes);
  if (kind_ == LeafKind::kLinear) return add_linear_leaves(simulation, block, classes);
  if (width_ == 1) return add_by_columns(simulation, block.rows(), classes);
  add_by_rows(simulation, block.rows(), classes);
}

template <typename Value>
void ForestBlocks<Value>::add_by_columns(Simulation& simulation, size_t rows,
                                         uint32_t* classes) const {
  Columns<int32_t>& scores = start_scores<int32_t>(bias_, rows);
  for (size_t tree = 0; tree < tables_.size(); ++tree) {
    alignas(64) uint32_t codes[kBlockRows];
    simulation.get(codes);
    add_leaves(tables_[tree], codes, scores.column(forest_.trees[tree].first_score));
  }
  decide_columns(rule_, scores, classes);
}

template <typename Value>
void ForestBlocks<Value>::add_by_rows(Simulation& simulation, size_t rows,
                                      uint32_t* classes) const {
  constexpr size_t kTreesAtOnce = 10;
  FieldBatch& codes = scratch<uint32_t, struct Codes>(kTreesAtOnce);
  int32_t* const sums = scratch<int32_t, struct ScoreRows>(width_).column(0);

  for (size_t first = 0; first < tables_.size(); first += kTreesAtOnce) {
    std::array<const int32_t*, kTreesAtOnce> tables;
    const size_t count = std::min(kTreesAtOnce, tables_.size() - first);
    for (size_t i = 0; i < count; ++i) {
      simulation.get(codes.column(i));
      tables[i] = tables_[first + i].data();
    }
    add_leaf_rows({tables.data(), count}, codes, width_, first == 0 ? bias_.data() : nullptr, sums);
  }
  if (rule_.rule == Rule::kHighest && rule_.lead == 0) return find_highest(sums, width_, classes);

  Columns<int32_t>& scores = scratch<int32_t, struct ScoreColumns>(width_, rows);
  for (size_t score = 0; score < forest_.bias.size(); ++score) {
    for (size_t row = 0; row < rows; ++row) scores.column(score)[row] = sums[row * width_ + score];
  }
  decide_columns(rule_, scores, classes);
}

template <typename Value>
void ForestBlocks<Value>::add_linear_leaves(Simulation& simulation, Block<Value> block,
                                            uint32_t* classes) const {
  RealBatch& scores = start_scores<double>(forest_.bias, block.rows());
  for (size_t i = 0; i < forest_.trees.size(); ++i) {
    const Tree& tree = forest_.trees[i];
    alignas(64) uint32_t codes[kBlockRows];
    simulation.get(codes);
    for (size_t score = 0; score < tree.width; ++score) {
      double* const sums = scores.column(tree.first_score + score);
      for (size_t row = 0; row < block.rows(); ++row) {
        sums[row] += linear_leaf_value(tree, circuit_.leaves(i)[codes[row]], score,
                                       [&](size_t feature) { return block.column(feature)[row]; });
      }
    }
  }
  decide_columns(model_, scores, classes);
}

template class ForestBlocks<uint32_t>;
template class ForestBlocks<double>;

}  // namespace offramp
