#include "search/field_sets.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "train/grow.h"

namespace offramp {
namespace {

constexpr TreeSize kPilot = {.leaves = 512};
constexpr size_t kMostFields = 24;
constexpr size_t kSmallSets[] = {8, 5, 3, 1};

// The columns that a tree uses, the most useful first.
std::vector<size_t> by_use(const GrownTree& tree, size_t width) {
  std::vector<double> gains(width);
  for (const GrownNode& node : tree.nodes) gains[node.feature] += node.gain;
  std::vector<size_t> order(width);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t column) { return gains[column]; });
  while (order.size() > 1 && (order.size() > kMostFields || gains[order.back()] == 0))
    order.pop_back();
  return order;
}

}  // namespace

std::vector<std::vector<size_t>> field_sets(const Dataset& data, const Weights& learn_from,
                                            const Weights& judge_on) {
  SortedColumns columns = sort_columns(data, ShortFrames::kPadded);
  const auto pilot = [&] { return grow_tree(data, columns, learn_from, kPilot); };
  const auto score = [&] { return std::ranges::max(accuracy_by_leaves(pilot(), data, judge_on)); };

  std::vector<size_t> kept = by_use(pilot(), data.width());
  std::vector<std::vector<size_t>> sets = {kept};
  for (size_t column = 0; column < columns.size(); ++column) {
    if (std::ranges::count(kept, column) == 0) columns[column] = {};
  }
  // A field such as a client's port can be learnt by heart, and then does harm on other captures.
  double best = score();
  for (size_t i = kept.size(); i-- > 0 && kept.size() > 1;) {
    SortedColumn without = std::exchange(columns[kept[i]], {});
    if (const double now = score(); now >= best) {
      best = now;
      kept.erase(kept.begin() + static_cast<ptrdiff_t>(i));
    } else {
      columns[kept[i]] = std::move(without);
    }
  }
  if (kept != sets.back()) sets.push_back(kept);

  for (const size_t size : kSmallSets) {
    if (size >= kept.size()) continue;
    kept.resize(size);
    sets.push_back(kept);
  }
  for (std::vector<size_t>& set : sets) std::ranges::sort(set);
  return sets;
}

}  // namespace offramp
