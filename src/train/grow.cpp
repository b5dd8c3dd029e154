#include "train/grow.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numbers>
#include <numeric>

#include "support/parallel.h"
#include "support/progress.h"
#include "train/random.h"
#include "train/split.h"

namespace offramp {
namespace {

// A leaf that may yet be split.
struct Bud {
  uint32_t node = 0;
  size_t depth = 0;
  Tally tally;
  std::vector<std::span<Cell>>
      cells;  // Its part of each column; empty once the feature is constant.
  Split split;
  double gain = 0;

  bool operator<(const Bud& other) const {
    return gain != other.gain ? gain < other.gain : node > other.node;
  }
};

void complete(Tally& tally) {
  tally.weight = std::reduce(tally.classes.begin(), tally.classes.end());
  tally.squares =
      std::inner_product(tally.classes.begin(), tally.classes.end(), tally.classes.begin(), 0.0);
}

class Grower {
 public:
  Grower(const Dataset& data, const SortedColumns& columns, const Weights& weights, TreeSize size,
         size_t features_tried, Random random)
      : columns_(columns),
        size_(size),
        features_tried_(features_tried),
        random_(random),
        samples_(data.size()),
        went_right_at_(data.size()),
        spare_(data.size()),
        tree_{.classes = data.labels.size()} {
    Bud root{.tally = {.classes = std::vector<double>(tree_.classes)}};
    for (size_t row = 0; row < data.size(); ++row) {
      samples_[row] = {weights[row], data.classes[row]};
      root.tally.classes[data.classes[row]] += weights[row];
      root.tally.rows += weights[row] > 0 ? 1 : 0;
    }
    for (const SortedColumn& column : columns) root.cells.push_back(copy_weighty(column, weights));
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
  std::span<Cell> copy_weighty(const SortedColumn& column, const Weights& weights) {
    std::vector<Cell>& cells = cells_.emplace_back(column.cells);
    size_t kept = 0;
    for (const Cell cell : column.cells) {
      cells[kept] = cell;
      kept += weights[cell.row] > 0 ? 1 : 0;
    }
    return {cells.data(), kept};
  }

  void add_node(Bud& bud) {
    complete(bud.tally);
    bud.node = tree_.nodes.size();
    tree_.nodes.emplace_back();
    for (const double weight : bud.tally.classes) {
      tree_.shares.push_back(static_cast<float>(weight / bud.tally.weight));
    }
  }

  bool may_split(const Bud& bud) const {
    return bud.depth < size_.depth && std::ranges::max(bud.tally.classes) < bud.tally.weight;
  }

  // Finds the bud's best split, and queues it if there is one.
  void offer(Bud bud) {
    if (!may_split(bud)) return;
    varying_.clear();
    for (uint32_t feature = 0; feature < columns_.size(); ++feature) {
      std::span<Cell>& cells = bud.cells[feature];
      if (cells.size() == bud.tally.rows && cells.front().value == cells.back().value) cells = {};
      if (!cells.empty()) varying_.push_back(feature);
    }
    for (size_t i = 0; i < varying_.size() && (i < features_tried_ || bud.split.purity < 0); ++i) {
      if (features_tried_ < varying_.size()) {
        std::swap(varying_[i], varying_[i + random_.below(varying_.size() - i)]);
      }
      const uint32_t feature = varying_[i];
      improve_split(bud.split, feature, columns_[feature], bud.cells[feature], samples_, bud.tally,
                    scratch_);
    }
    if (bud.split.purity < 0) return;
    bud.gain = bud.split.purity - bud.tally.squares / bud.tally.weight;
    buds_.push_back(std::move(bud));
    std::push_heap(buds_.begin(), buds_.end());
  }

  void branch(Bud parent) {
    const Split split = parent.split;
    const auto mark = static_cast<uint32_t>(tree_.nodes.size());
    tree_.nodes[parent.node] = {.feature = split.feature,
                                .threshold = split.threshold,
                                .missing_left = split.missing_left,
                                .left = mark,
                                .gain = parent.gain};

    Bud left{.depth = parent.depth + 1, .tally = std::move(parent.tally)};
    Bud right{.depth = left.depth,
              .tally = {.classes = std::vector<double>(tree_.classes), .rows = split.right.size()}};
    for (const Cell& cell : split.right) {
      went_right_at_[cell.row] = mark;
      right.tally.classes[samples_[cell.row].class_number] += samples_[cell.row].weight;
    }
    left.tally.rows -= right.tally.rows;
    for (size_t i = 0; i < tree_.classes; ++i) left.tally.classes[i] -= right.tally.classes[i];
    add_node(left);
    add_node(right);
    if (!may_split(left) && !may_split(right)) return;

    left.cells = std::move(parent.cells);
    right.cells.reserve(left.cells.size());
    for (std::span<Cell>& cells : left.cells) right.cells.push_back(split_off(cells, mark));
    offer(std::move(left));
    offer(std::move(right));
  }

  // Moves the marked rows to the end, keeping the order on both sides, and takes them off `cells`.
  // Each cell is written to both sides, because a branch here would be a toss of a coin.
  std::span<Cell> split_off(std::span<Cell>& cells, uint32_t mark) {
    Cell* left = cells.data();
    Cell* right = spare_.data();
    const uint32_t* const marks = went_right_at_.data();
    for (const Cell cell : cells) {
      const auto goes_right = static_cast<size_t>(marks[cell.row] == mark);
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
  std::vector<Sample> samples_;
  std::vector<std::vector<Cell>> cells_;  // Each node's rows lie together in each column.
  std::vector<uint32_t> went_right_at_;
  std::vector<Cell> spare_;
  std::vector<uint32_t> varying_;
  std::vector<double> scratch_;
  std::vector<Bud> buds_;  // A heap.
  GrownTree tree_;
};

// How often a row that occurs `mean` times is drawn into a bootstrap sample: a Poisson number.
double draw_count(double mean, Random& random) {
  if (mean > 64) {
    double normal = -6;
    for (int i = 0; i < 12; ++i) normal += random.fraction();
    return std::round(mean + normal * std::sqrt(mean));
  }
  double chance = mean == 1 ? 1 / std::numbers::e : std::exp(-mean);
  double count = 0;
  for (double left = random.fraction() - chance; left > 0 && chance > 0; left -= chance) {
    chance *= mean / ++count;
  }
  return count;
}

Weights bootstrap(const Weights& weights, Random& random) {
  Weights drawn(weights.size());
  for (size_t row = 0; row < weights.size(); ++row) {
    if (weights[row] > 0) drawn[row] = draw_count(weights[row], random);
  }
  return total(drawn) > 0 ? drawn : weights;
}

}  // namespace

GrownTree grow_tree(const Dataset& data, const SortedColumns& columns, const Weights& weights,
                    TreeSize size) {
  return Grower(data, columns, weights, size, columns.size(), Random(0)).grow();
}

std::vector<GrownTree> grow_forest(const Dataset& data, const SortedColumns& columns,
                                   const Weights& weights, TreeSize size, size_t trees) {
  const auto features_tried = static_cast<size_t>(std::sqrt(columns.size()));
  std::vector<GrownTree> forest(trees);
  std::atomic<size_t> done = 0;
  parallel_for(trees, [&](size_t index) {
    Random random(index);
    const Weights drawn = bootstrap(weights, random);
    forest[index] = Grower(data, columns, drawn, size, features_tried, random).grow();
    progress("Growing trees", ++done, trees);
  });
  return forest;
}

}  // namespace offramp
