#include "train/split.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace offramp {
namespace {

float threshold_between(const SortedColumn& column, float low, float high) {
  if (column.has_fixed_thresholds) return low;
  const auto middle = static_cast<float>((double{low} + double{high}) / 2);
  return middle < high ? middle : low;
}

struct Cut {
  size_t at;  // The first cell that goes right.
  double purity;
  bool left_is_heavier;
};

// Moves the cells to the right side one by one, from the last down to `stop`.
std::optional<Cut> find_cut(std::span<const Cell> cells, size_t stop, size_t known, float lowest,
                            std::span<const Sample> samples, const Tally& node, double to_beat,
                            std::vector<double>& right_classes) {
  right_classes.assign(node.classes.size(), 0);
  double right = 0;
  double right_squares = 0;
  double left_squares = node.squares;
  std::optional<Cut> best;
  for (size_t at = cells.size(); at-- > stop;) {
    const auto [weight, class_number] = samples[cells[at].row];
    const double before = right_classes[class_number];
    right_classes[class_number] = before + weight;
    right += weight;
    const double growth = weight * (2 * before + weight);
    right_squares += growth;
    left_squares += growth - 2 * weight * node.classes[class_number];

    // Cross-multiplied, since a division would cost as much as all the rest.
    const double left = node.weight - right;
    const double sum = left_squares * right + right_squares * left;
    if (sum <= to_beat * left * right || at > known) continue;
    if (cells[at].value == (at > 0 ? cells[at - 1].value : lowest)) continue;
    to_beat = sum / (left * right);
    best = {at, to_beat, left > right};
  }
  return best;
}

}  // namespace

void improve_split(Split& best, uint32_t feature, const SortedColumn& column,
                   std::span<const Cell> cells, std::span<const Sample> samples, const Tally& node,
                   std::vector<double>& scratch) {
  const auto is_known = [](const Cell& cell) { return !std::isnan(cell.value); };
  const size_t known = is_known(cells.back())
                           ? cells.size()
                           : std::ranges::partition_point(cells, is_known) - cells.begin();
  const bool has_missing = known < cells.size();

  const auto attempt = [&](std::span<const Cell> movable, bool missing_left) {
    const size_t stop = cells.size() == node.rows ? 1 : 0;  // The left side must keep a row.
    const auto cut =
        find_cut(movable, stop, known, column.lowest, samples, node, best.purity, scratch);
    if (!cut) return;
    const float low = cut->at > 0 ? cells[cut->at - 1].value : column.lowest;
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
