#include "map/cover.h"

#include <algorithm>
#include <map>

#include "map/overrides.h"

namespace offramp {
namespace {

// Adds the trie of the keys that start with `prefix` and have `bits` more bits.
uint32_t grow_trie(std::vector<Node>& trie, std::span<const Run> runs, uint64_t prefix, int bits) {
  const auto at = static_cast<uint32_t>(trie.size());
  trie.push_back({runs.front().value});
  if (runs.size() == 1) return at;
  const uint64_t middle = prefix | uint64_t{1} << (bits - 1);
  const auto above = std::ranges::upper_bound(runs, middle, {}, &Run::first);
  const auto below = std::ranges::lower_bound(runs, middle, {}, &Run::first);
  const uint32_t left = grow_trie(trie, {runs.begin(), below}, prefix, bits - 1);
  const uint32_t right = grow_trie(trie, {above - 1, runs.end()}, middle, bits - 1);
  trie[at] = {0, left, right};
  return at;
}

}  // namespace

Cover cover_trie(std::span<const Node> trie, int bits) {
  std::vector<uint32_t> parents(trie.size());
  for (uint32_t i = 0; i < trie.size(); ++i) {
    if (!trie[i].is_leaf()) parents[trie[i].left] = parents[trie[i].right] = i;
  }
  const Overrides overrides = fewest_overrides(trie);
  Cover cover{overrides.otherwise};
  for (const auto [node, value] : overrides.entries) {
    Bits prefix;
    int length = 0;
    for (uint32_t at = node; at != 0; at = parents[at], ++length) {
      if (trie[parents[at]].right == at) mpz_setbit(prefix.get_mpz_t(), length);
    }
    cover.entries.emplace_back(Pattern{prefix << (bits - length), ones(length) << (bits - length)},
                               value);
  }
  return cover;
}

Cover cover_runs(std::span<const Run> runs, const Key& key) {
  const int bits = key.slice.bits;
  if (key.match == Match::kLpm || key.match == Match::kTernary) {
    std::vector<Node> trie;
    grow_trie(trie, runs, 0, bits);
    return cover_trie(trie, bits);
  }

  const bool ranges = key.match == Match::kRange;
  const auto last_of = [&](size_t i) {
    return i + 1 < runs.size() ? runs[i + 1].first - 1 : ~uint64_t{0} >> (64 - bits);
  };
  std::map<uint32_t, uint64_t> costs;
  for (size_t i = 0; i < runs.size(); ++i) {
    costs[runs[i].value] += ranges ? 1 : last_of(i) - runs[i].first + 1;
  }
  Cover cover{std::ranges::max_element(costs, {}, [](auto cost) { return cost.second; })->first};
  for (size_t i = 0; i < runs.size(); ++i) {
    const auto [first, value] = runs[i];
    if (value == cover.otherwise) continue;
    if (ranges) {
      cover.entries.emplace_back(Pattern{first, last_of(i)}, value);
    } else {
      for (uint64_t x = first; x <= last_of(i); ++x)
        cover.entries.emplace_back(only(key, x), value);
    }
  }
  return cover;
}

}  // namespace offramp
