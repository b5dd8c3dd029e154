#include "train/split.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace offramp {
namespace {

float threshold_between(const SortedColumn& column, float low, float high) {
  if (std::isnan(high)) return HUGE_VALF;  // All values against the missing ones.
  if (column.has_fixed_thresholds) return low;
  const auto middle = static_cast<float>((double{low} + double{high}) / 2);
  return middle < high ? middle : low;
}

struct Cut {
  size_t at;  // The first cell that goes right.
  double purity;
  bool left_is_heavier;
};

// Moves the cells to the right side one by one, from the last to the first. Cells from `known` on
// are missing, and stay together. `below` is the value of the rows that are not listed.
std::optional<Cut> find_cut(std::span<const Cell> cells, size_t known, float below,
                            const WeightedRow* rows, const Tally& node, double to_beat,
                            int64_t* right_classes) {
  const int64_t* const node_classes = node.classes.data();
  int64_t right = 0;
  int64_t right_squares = 0;
  int64_t products = 0;  // Over classes, the weight on the right times that at the node.
  std::optional<Cut> best;
  for (size_t at = cells.size(); at-- > 0;) {
    const Cell cell = cells[at];
    const auto [weight, class_number] = rows[cell.row];
    const int64_t before = right_classes[class_number];
    right_classes[class_number] = before + weight;
    right += weight;
    right_squares += weight * (2 * before + weight);
    products += weight * node_classes[class_number];
    if (cell.value == (at > 0 ? cells[at - 1].value : below)) continue;

    // Cross-multiplied, since a division would cost as much as all the rest.
    const auto left = static_cast<double>(node.weight - right);
    const auto left_squares =
        static_cast<double>(node.squares - products + right_squares - products);
    const double sum = left_squares * right + left * right_squares;
    if (sum <= to_beat * left * right || at > known) continue;
    to_beat = sum / (left * right);
    best = {at, to_beat, left > right};
  }
  return best;
}

}  // namespace

void improve_split(BestSplit& best, uint32_t feature, const SortedColumn& column,
                   std::span<const Cell> cells, std::span<const WeightedRow> rows,
                   const Tally& node, std::vector<int64_t>& scratch) {
  const auto is_known = [](const Cell& cell) { return !std::isnan(cell.value); };
  const size_t known = is_known(cells.back())
                           ? cells.size()
                           : std::ranges::partition_point(cells, is_known) - cells.begin();
  if (known == 0 && cells.size() == node.rows) return;
  const bool has_missing = known < cells.size();
  // If all rows are listed, no cut lies before the first.
  const float below = cells.size() == node.rows ? cells.front().value : column.lowest;

  const auto attempt = [&](std::span<const Cell> movable, bool missing_left) {
    scratch.assign(node.classes.size(), 0);
    const auto cut =
        find_cut(movable, known, below, rows.data(), node, best.purity, scratch.data());
    if (!cut) return;
    const float low = cut->at > 0 ? cells[cut->at - 1].value : below;
    best = {.purity = cut->purity,
            .feature = feature,
            .threshold = threshold_between(column, low, cells[cut->at].value),
            .missing_left = has_missing ? missing_left : cut->left_is_heavier,
            .right = movable.subspan(cut->at)};
  };
  attempt(cells, false);
  if (has_missing) attempt(cells.first(known), true);
}

}  // namespace offramp
