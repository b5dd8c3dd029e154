#include "verify/axis.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "pipeline/inputs.h"
#include "verify/proof.h"

namespace offramp {
namespace {

constexpr int kMostHoles = 16;

// The keys that a pattern matches. Each free bit above a fixed one doubles the intervals.
std::vector<Interval> intervals_of(const Table& table, const Pattern& pattern, uint64_t last) {
  const uint64_t value = pattern.value.get_ui();
  const uint64_t extent = pattern.extent.get_ui();
  if (table.keys[0].match == Match::kRange) {
    return value <= extent ? std::vector<Interval>{{value, extent}} : std::vector<Interval>();
  }
  const uint64_t tail = (extent - 1) & ~extent & last;
  const uint64_t holes = last & ~extent & ~tail;
  if (std::popcount(holes) > kMostHoles) {
    throw Unprovable("a mask in table {} has too many holes to reason about", table.name);
  }
  std::vector<Interval> intervals;
  uint64_t filled = 0;
  do {
    intervals.push_back({value | filled, value | filled | tail});
    filled = (filled - holes) & holes;
  } while (filled != 0);
  return intervals;
}

void add_table(Axis& axis) {
  std::vector<std::pair<Interval, const Entry*>> covered;
  for (const Entry& entry :
       axis.table != nullptr ? axis.table->entries : std::span<const Entry>()) {
    for (const Interval interval : intervals_of(*axis.table, entry.patterns[0], axis.last)) {
      covered.emplace_back(interval, &entry);
      axis.firsts.push_back(interval.first);
      if (interval.last < axis.last) axis.firsts.push_back(interval.last + 1);
    }
  }
  std::ranges::sort(axis.firsts);
  axis.firsts.erase(std::ranges::unique(axis.firsts).begin(), axis.firsts.end());

  // Painting from the last entry to the first leaves the first match on top.
  axis.hits.resize(axis.firsts.size());
  for (const auto& [interval, entry] : std::views::reverse(covered)) {
    const auto from = std::ranges::lower_bound(axis.firsts, interval.first) - axis.firsts.begin();
    const auto to = std::ranges::upper_bound(axis.firsts, interval.last) - axis.firsts.begin();
    std::fill(axis.hits.begin() + from, axis.hits.begin() + to, entry);
  }
}

}  // namespace

std::vector<uint64_t> edges_of(const Test& test, const Pipeline& pipeline) {
  const Source source = pipeline.source;
  Interval numbers{0, ones(pipeline.variables[test.feature].bits).get_ui()};
  std::vector<uint64_t> edges;
  if (source != Source::kPacket) {
    numbers = {key_of(source, -HUGE_VAL), key_of(source, HUGE_VAL)};
    edges = {numbers.first, numbers.last + 1};
  }
  for (const double cut : test.cuts) {
    auto [low, high] = numbers;
    if (value_of(source, high) <= cut) continue;
    while (low < high) {
      const uint64_t middle = low + (high - low) / 2;
      if (value_of(source, middle) > cut) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    edges.push_back(low);
  }
  return edges;
}

std::vector<Axis> axes_of(const Forest& forest, const Pipeline& pipeline,
                          std::span<const Table* const> coders) {
  std::vector<Axis> axes;
  for (VariableId input = 0; input < pipeline.inputs.size(); ++input) {
    axes.push_back({.last = ones(pipeline.variables[input].bits).get_ui(), .firsts = {0}});
  }
  for (const Table* table : coders) {
    const VariableId input = table->keys[0].slice.variable;
    if (table->keys.size() != 1 || input >= axes.size() || axes[input].table != nullptr ||
        table->keys[0].slice != whole(pipeline, input)) {
      throw Unprovable("table {} is not the one table of one feature", table->name);
    }
    axes[input].table = table;
  }
  for (const Test& test : forest.tests) {
    std::ranges::copy(edges_of(test, pipeline), std::back_inserter(axes[test.feature].firsts));
  }
  for (Axis& axis : axes) add_table(axis);
  return axes;
}

}  // namespace offramp
