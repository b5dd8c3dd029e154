#include "map/cover.h"

#include <algorithm>

#include "engine/random/random_models.h"
#include "harness/harness.h"

namespace offramp {
namespace {

uint32_t look_up(const Cover& cover, Match match, uint64_t key) {
  for (const auto& [pattern, value] : cover.entries) {
    if (match == Match::kRange ? pattern.value <= key && key <= pattern.extent
                               : (pattern.extent & key) == pattern.value) {
      return value;
    }
  }
  return cover.otherwise;
}

// The fewest prefixes, found by trying every value at every node.
size_t fewest_prefixes(std::span<const uint32_t> values, uint32_t inherited) {
  if (values.size() == 1) return values[0] == inherited ? 0 : 1;
  size_t best = SIZE_MAX;
  for (const uint32_t own : {0U, 1U, 2U}) {
    best = std::min(best, (own == inherited ? 0 : 1) +
                              fewest_prefixes(values.first(values.size() / 2), own) +
                              fewest_prefixes(values.last(values.size() / 2), own));
  }
  return best;
}

TEST(Cover, GivesTheFunctionWithTheFewestPrefixes) {
  for_each_seed(100, [](Dice& dice) {
    std::vector<uint32_t> values;
    std::vector<offramp::Run> runs;
    for (uint64_t key = 0; key < 16; ++key) {
      values.push_back(key > 0 && dice.one_in(2) ? values.back() : dice.below(3));
      if (key == 0 || values[key] != values[key - 1]) runs.push_back({key, values[key]});
    }
    for (const Match match : {Match::kExact, Match::kLpm, Match::kTernary, Match::kRange}) {
      const Cover cover = cover_runs(runs, {{0, 0, 4}, match});
      for (uint64_t key = 0; key < 16; ++key) EXPECT_EQ(look_up(cover, match, key), values[key]);
    }
    EXPECT_EQ(cover_runs(runs, {{0, 0, 4}, Match::kLpm}).entries.size(),
              std::min({fewest_prefixes(values, 0), fewest_prefixes(values, 1),
                        fewest_prefixes(values, 2)}));
  });
}

}  // namespace
}  // namespace offramp
