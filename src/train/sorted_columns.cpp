#include "train/sorted_columns.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "dataset/text.h"
#include "packet/fields.h"

namespace offramp {
namespace {

// An integer that sorts as the float does, with NaN last.
uint32_t sort_key(float value) {
  if (std::isnan(value)) return ~uint32_t{0};
  const auto bits = std::bit_cast<uint32_t>(value);
  return bits ^ (std::signbit(value) ? ~uint32_t{0} : 0x80000000);
}

// A radix sort, several times faster here than a sort by comparison. Header fields are small whole
// numbers, whose floats end in zeros, so a digit that all cells share is passed over.
void sort_cells(std::vector<Cell>& cells, std::vector<Cell>& spare) {
  constexpr int kBits = 11;
  uint32_t differing = 0;
  for (const Cell& cell : cells) differing |= sort_key(cell.value) ^ sort_key(cells[0].value);
  spare.resize(cells.size());
  while (differing != 0) {
    const int shift = std::countr_zero(differing);
    constexpr uint32_t kMask = (1U << kBits) - 1;
    const auto digit = [shift](const Cell& cell) {
      return (sort_key(cell.value) >> shift) & kMask;
    };
    std::array<uint32_t, kMask + 1> starts{};
    for (const Cell& cell : cells) ++starts[digit(cell)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const Cell& cell : cells) spare[starts[digit(cell)]++] = cell;
    cells.swap(spare);
    differing &= ~(kMask << shift);
  }
}

}  // namespace

SortedColumns sort_columns(const Dataset& data, ShortFrames short_frames) {
  SortedColumns columns(data.width());
  std::vector<Cell> cells;
  std::vector<Cell> spare;
  for (size_t feature = 0; feature < data.width(); ++feature) {
    const float floor = short_frames == ShortFrames::kPadded
                            ? least_distinct_value(data.features[feature])
                            : -HUGE_VALF;
    float lowest = HUGE_VALF;
    cells.resize(data.size());
    for (uint32_t row = 0; row < data.size(); ++row) {
      cells[row] = {std::max(data.row(row)[feature], floor), row};
      lowest = std::min(lowest, cells[row].value);
    }
    size_t kept = 0;
    for (const Cell cell : cells) {
      cells[kept] = cell;
      kept += cell.value != lowest ? 1 : 0;
    }
    columns[feature].lowest = lowest;
    cells.resize(kept);
    sort_cells(cells, spare);
    columns[feature].cells = cells;
  }
  return columns;
}

std::vector<uint32_t> trial_order(std::span<const Feature> features) {
  std::vector<std::pair<ptrdiff_t, std::string>> keys;
  for (const Feature& feature : features) {
    const auto* const field =
        std::ranges::find(kIisyFields, feature.name, [](FieldId id) { return kFields[id].name; });
    keys.emplace_back(field - kIisyFields, name_key(feature.name));
  }
  std::vector<uint32_t> order(features.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t feature) -> auto& { return keys[feature]; });
  return order;
}

SortedColumn with_thresholds(const SortedColumn& column, const std::vector<float>& thresholds) {
  if (thresholds.empty()) return {};
  const auto round_up = [&](float value) {
    if (std::isnan(value)) return value;
    const auto above = std::ranges::lower_bound(thresholds, value);
    return above == thresholds.end() ? HUGE_VALF : *above;
  };
  SortedColumn result{.lowest = round_up(column.lowest), .has_fixed_thresholds = true};
  for (const Cell& cell : column.cells) {
    const float value = round_up(cell.value);
    if (value != result.lowest) result.cells.push_back({value, cell.row});
  }
  return result;
}

}  // namespace offramp
