#include "train/grow.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <memory>
#include <numeric>

#include "support/parallel.h"
#include "support/progress.h"
#include "train/sampling.h"
#include "train/split.h"

namespace offramp {
namespace {

constexpr double kMostWeight = 1 << 30;

// A leaf that may yet be split.
struct Bud {
  uint32_t node = 0;
  size_t depth = 0;
  Tally tally;
  // Its part of each column; empty once the feature is constant.
  std::vector<std::span<Cell>> cells;
  BestSplit split;
  double gain = 0;

  bool operator<(const Bud& other) const {
    return gain != other.gain ? gain < other.gain : node > other.node;
  }
};

void complete(Tally& tally) {
  tally.weight = std::reduce(tally.classes.begin(), tally.classes.end());
  tally.squares = std::inner_product(tally.classes.begin(), tally.classes.end(),
                                     tally.classes.begin(), int64_t{0});
}

class Grower {
 public:
  Grower(const Dataset& data, const SortedColumns& columns, const Weights& weights, TreeSize size,
         std::vector<uint32_t> order, size_t features_tried, Random random)
      : columns_(columns),
        size_(size),
        features_tried_(features_tried),
        random_(random),
        rows_(data.size()),
        goes_right_(data.size()),
        spare_(data.size()),
        order_(std::move(order)),
        tree_{.classes = data.labels.size()} {
    Bud root{.tally = {.classes = std::vector<int64_t>(tree_.classes)}};
    const double scale = std::min(kMostWeight / total(weights), 1.0);
    for (size_t row = 0; row < data.size(); ++row) {
      // Rounding up keeps a rare row from vanishing.
      const auto weight =
          static_cast<uint32_t>(scale < 1 ? std::ceil(weights[row] * scale) : weights[row]);
      rows_[row] = {weight, data.classes[row]};
      root.tally.classes[data.classes[row]] += weight;
      root.tally.rows += weight > 0 ? 1 : 0;
    }
    for (const SortedColumn& column : columns) root.cells.push_back(copy_rows_with_weight(column));
    add_node(root);
    offer(std::move(root));
  }

  GrownTree grow() && {
    for (size_t leaves = 1; leaves < size_.leaves && !buds_.empty(); ++leaves) {
      std::pop_heap(buds_.begin(), buds_.end());
      Bud bud = std::move(buds_.back());
      buds_.pop_back();
      branch(std::move(bud));
    }
    return std::move(tree_);
  }

 private:
  std::span<Cell> copy_rows_with_weight(const SortedColumn& column) {
    Cell* const cells =
        cells_.emplace_back(std::make_unique_for_overwrite<Cell[]>(column.cells.size())).get();
    size_t kept = 0;
    for (const Cell cell : column.cells) {
      cells[kept] = cell;
      kept += rows_[cell.row].weight > 0 ? 1 : 0;
    }
    return {cells, kept};
  }

  void add_node(Bud& bud) {
    complete(bud.tally);
    bud.node = tree_.nodes.size();
    tree_.nodes.emplace_back();
    for (const int64_t weight : bud.tally.classes) {
      tree_.shares.push_back(static_cast<float>(weight) / static_cast<float>(bud.tally.weight));
    }
  }

  bool may_split(const Bud& bud) const {
    return bud.depth < size_.depth && std::ranges::max(bud.tally.classes) < bud.tally.weight;
  }

  // Finds the bud's best split, and queues it if there is one.
  void offer(Bud bud) {
    if (!may_split(bud)) return;
    for (std::span<Cell>& cells : bud.cells) {
      if (cells.size() == bud.tally.rows && cells.front().value == cells.back().value) cells = {};
    }
    for (size_t i = 0; i < order_.size() && (i < features_tried_ || bud.split.purity < 0); ++i) {
      if (features_tried_ < order_.size()) {
        std::swap(order_[i], order_[i + random_.below(order_.size() - i)]);
      }
      const uint32_t feature = order_[i];
      if (bud.cells[feature].empty()) continue;
      improve_split(bud.split, feature, columns_[feature], bud.cells[feature], rows_, bud.tally,
                    scratch_);
    }
    if (bud.split.purity < 0) return;
    bud.gain = bud.split.purity - static_cast<double>(bud.tally.squares) / bud.tally.weight;
    buds_.push_back(std::move(bud));
    std::push_heap(buds_.begin(), buds_.end());
  }

  void branch(Bud parent) {
    const BestSplit split = parent.split;
    tree_.nodes[parent.node] = {.feature = split.feature,
                                .threshold = split.threshold,
                                .missing_left = split.missing_left,
                                .left = static_cast<uint32_t>(tree_.nodes.size()),
                                .gain = parent.gain};

    Bud left{.depth = parent.depth + 1, .tally = std::move(parent.tally)};
    Bud right{
        .depth = left.depth,
        .tally = {.classes = std::vector<int64_t>(tree_.classes), .rows = split.right.size()}};
    for (const Cell& cell : split.right) {
      right.tally.classes[rows_[cell.row].class_number] += rows_[cell.row].weight;
    }
    left.tally.rows -= right.tally.rows;
    for (size_t i = 0; i < tree_.classes; ++i) left.tally.classes[i] -= right.tally.classes[i];
    add_node(left);
    add_node(right);
    if (!may_split(left) && !may_split(right)) return;

    left.cells = std::move(parent.cells);
    right.cells.reserve(left.cells.size());
    mark(split.right, 1);
    for (std::span<Cell>& cells : left.cells) right.cells.push_back(split_off(cells));
    mark(right.cells[split.feature], 0);
    offer(std::move(left));
    offer(std::move(right));
  }

  void mark(std::span<const Cell> cells, uint8_t goes_right) {
    uint8_t* const marks = goes_right_.data();
    for (const Cell& cell : cells) marks[cell.row] = goes_right;
  }

  // Moves the marked rows to the end, keeping the order on both sides, and takes them off `cells`.
  // Each cell is written to both sides, because a branch here would be a toss of a coin.
  std::span<Cell> split_off(std::span<Cell>& cells) {
    Cell* left = cells.data();
    Cell* right = spare_.data();
    const uint8_t* const marks = goes_right_.data();
    for (const Cell cell : cells) {
      const size_t goes_right = marks[cell.row];
      *left = *right = cell;
      left += 1 - goes_right;
      right += goes_right;
    }
    cells = {cells.data(), left};
    return {left, std::copy(spare_.data(), right, left)};
  }

  const SortedColumns& columns_;
  TreeSize size_;
  size_t features_tried_;
  Random random_;
  std::vector<WeightedRow> rows_;
  std::vector<std::unique_ptr<Cell[]>> cells_;  // Each node's rows lie together in each column.
  std::vector<uint8_t> goes_right_;             // For each row; all 0 between splits.
  std::vector<Cell> spare_;
  std::vector<uint32_t> order_;  // In which features are tried.
  std::vector<int64_t> scratch_;
  std::vector<Bud> buds_;  // A heap.
  GrownTree tree_;
};

}  // namespace

GrownTree grow_tree(const Dataset& data, const SortedColumns& columns, const Weights& weights,
                    TreeSize size) {
  return Grower(data, columns, weights, size, trial_order(data.features), columns.size(), Random(0))
      .grow();
}

std::vector<GrownTree> grow_forest(const Dataset& data, const SortedColumns& columns,
                                   const Weights& weights, TreeSize size, size_t trees) {
  const auto features_tried = static_cast<size_t>(std::ceil(std::sqrt(columns.size())));
  const std::vector<uint32_t> order = trial_order(data.features);
  std::vector<GrownTree> forest(trees);
  std::atomic<size_t> done = 0;
  parallel_for(trees, [&](size_t index) {
    Random random(index);
    const Weights drawn = bootstrap(weights, random);
    forest[index] = Grower(data, columns, drawn, size, order, features_tried, random).grow();
    progress("Growing trees", ++done, trees);
  });
  return forest;
}

}  // namespace offramp
