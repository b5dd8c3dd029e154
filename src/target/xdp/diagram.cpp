#include "target/xdp/diagram.h"

#include <algorithm>
#include <bit>
#include <string_view>
#include <unordered_map>

namespace offramp {
namespace {

using Row = std::vector<uint64_t>;

// Of one level: its cells, times the words of the row that is worked out for each.
constexpr size_t kMostWords = size_t{1} << 21;

struct RowHash {
  size_t operator()(const Row& row) const {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(row.data()), row.size() * sizeof(uint64_t)});
  }
};

// The entries that no row of these groups rules out.
Row never_ruled_out(std::span<const RowGroup> groups, size_t width) {
  Row left(width, ~uint64_t{0});
  for (const RowGroup& group : groups) {
    for (size_t i = 0; i < group.words.size(); ++i) left[i % width] &= group.words[i];
  }
  return left;
}

// Entries after one that is sure to match cannot win, so states that differ only there are one.
void drop_losers(Row& row, const Row& sure) {
  for (size_t i = 0; i < row.size(); ++i) {
    if (const uint64_t winners = row[i] & sure[i]) {
      row[i] &= winners ^ (winners - 1);
      return std::fill(row.begin() + i + 1, row.end(), 0);
    }
  }
}

// Replaces `states` with those that `group` leads to, and returns the cells.
std::vector<uint32_t> advance(Row& states, const RowGroup& group, const Row& sure) {
  const size_t width = sure.size();
  std::vector<uint32_t> cells;
  std::unordered_map<Row, uint32_t, RowHash> numbers;
  Row next;
  Row both(width);
  for (size_t state = 0; state < states.size(); state += width) {
    for (size_t row = 0; row < group.words.size(); row += width) {
      for (size_t i = 0; i < width; ++i) both[i] = states[state + i] & group.words[row + i];
      drop_losers(both, sure);
      const auto [place, is_new] = numbers.try_emplace(both, numbers.size());
      if (is_new) next.insert(next.end(), both.begin(), both.end());
      cells.push_back(place->second);
    }
  }
  states = std::move(next);
  return cells;
}

std::vector<uint32_t> finish(const Row& states, const RowGroup& group, size_t width,
                             std::span<const uint32_t> answers) {
  std::vector<uint32_t> cells;
  cells.reserve(states.size() / width * group.rows);
  for (size_t state = 0; state < states.size(); state += width) {
    for (size_t row = 0; row < group.words.size(); row += width) {
      const auto left = [&](size_t i) { return states[state + i] & group.words[row + i]; };
      size_t word = 0;
      while (left(word) == 0) ++word;  // The bit for a miss is always left.
      cells.push_back(answers[word * kEntriesPerWord + std::countr_zero(left(word))]);
    }
  }
  return cells;
}

}  // namespace

std::optional<Diagram> diagram_of(std::vector<RowGroup> groups, std::span<const uint32_t> answers) {
  const size_t width = groups.front().words.size() / groups.front().rows;
  if (groups.size() == 1) groups.push_back({.rows = 1, .words = Row(width, ~uint64_t{0})});
  // Small groups first leave far fewer states.
  std::ranges::stable_sort(groups, {}, &RowGroup::rows);

  Row states = groups.front().words;
  Diagram diagram;
  for (auto later = std::span(groups).subspan(1); !later.empty(); later = later.subspan(1)) {
    const RowGroup& group = later.front();
    if (states.size() * group.rows > kMostWords) return std::nullopt;
    diagram.cells.push_back(later.size() == 1
                                ? finish(states, group, width, answers)
                                : advance(states, group, never_ruled_out(later.subspan(1), width)));
  }
  diagram.groups = std::move(groups);
  return diagram;
}

}  // namespace offramp
