#include "target/xdp/sharing.h"

#include <algorithm>
#include <functional>

namespace offramp {
namespace {

constexpr size_t kCheapBytes = size_t{128} << 10;
constexpr size_t kAffordableBytes = size_t{1} << 20;

// No packet has both headers, and the fields of an absent header are zero.
constexpr std::pair<Origin, Origin> kRivals[] = {{kTcp, kUdp}, {kIpv4, kIpv6}, {kIcmp, kIcmpv6}};

bool are_rivals(const Roles& roles, const RowGroup& a, const RowGroup& b) {
  const auto reads_only = [&](const RowGroup& group, Origin origin) {
    return group.terms.size() == 1 &&
           std::ranges::all_of(roles.field_keys.at(group.terms[0].encoder),
                               [&](const FieldBits& bit) { return bit.field->origin == origin; });
  };
  return std::ranges::any_of(kRivals, [&](const auto& rivals) {
    return (reads_only(a, rivals.first) && reads_only(b, rivals.second)) ||
           (reads_only(a, rivals.second) && reads_only(b, rivals.first));
  });
}

void add_row(RowGroup& joined, const RowGroup& a, size_t row_a, const RowGroup& b, size_t row_b) {
  const size_t width = a.words.size() / a.rows;
  for (size_t word = 0; word < width; ++word) {
    joined.words.push_back(a.words[row_a * width + word] & b.words[row_b * width + word]);
  }
  ++joined.rows;
}

// One of the two is always in its row 0, so the rows of one can follow those of the other.
RowGroup side_by_side(const RowGroup& a, const RowGroup& b) {
  RowGroup joined{.terms = {a.terms[0], b.terms[0]}};
  for (size_t row = 0; row < a.rows; ++row) add_row(joined, a, row, b, 0);
  for (size_t row = 1; row < b.rows; ++row) add_row(joined, a, 0, b, row);
  for (uint32_t& row : joined.terms[1].of_entry) row += row > 0 ? a.rows - 1 : 0;
  return joined;
}

// A row for each pair of rows.
RowGroup crossed(const RowGroup& a, const RowGroup& b) {
  RowGroup joined{.terms = a.terms};
  for (RowGroup::Term& term : joined.terms) {
    for (uint32_t& row : term.of_entry) row *= b.rows;
  }
  joined.terms.insert(joined.terms.end(), b.terms.begin(), b.terms.end());
  joined.words.reserve(a.words.size() * b.rows);
  for (size_t row_a = 0; row_a < a.rows; ++row_a) {
    for (size_t row_b = 0; row_b < b.rows; ++row_b) add_row(joined, a, row_a, b, row_b);
  }
  return joined;
}

}  // namespace

void share_rows(Candidates& candidates, const Roles& roles, size_t goal) {
  std::vector<RowGroup>& groups = candidates.groups;
  const auto largest_first = [&] { std::ranges::sort(groups, std::greater(), &RowGroup::rows); };
  for (RowGroup& group : groups) {
    if (group.rows == 1) group.terms.clear();
  }

  largest_first();
  for (auto group = groups.begin(); group != groups.end(); ++group) {
    const auto rival = std::find_if(group + 1, groups.end(), [&](const RowGroup& other) {
      return are_rivals(roles, *group, other);
    });
    if (rival == groups.end()) continue;
    *group = side_by_side(*group, *rival);
    groups.erase(rival);
  }

  for (largest_first(); groups.size() > 1; largest_first()) {
    RowGroup& small = groups[groups.size() - 2];
    const RowGroup& smallest = groups.back();
    const size_t bytes = small.words.size() * sizeof(uint64_t) * smallest.rows;
    if (smallest.rows > 1 && bytes > (groups.size() > goal ? kAffordableBytes : kCheapBytes)) break;
    small = crossed(small, smallest);
    groups.pop_back();
  }
}

}  // namespace offramp
