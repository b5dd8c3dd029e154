#include "map/questions.h"

#include <cmath>
#include <optional>

#include "pipeline/inputs.h"

namespace offramp {
namespace {

// The first key whose value is above the cut, unless all or none are.
std::optional<uint64_t> key_above(double cut, Source source, int bits) {
  if (source == Source::kPacket) {
    if (cut < 0 || cut >= std::ldexp(1.0, bits) - 1) return std::nullopt;
    return static_cast<uint64_t>(cut) + 1;
  }
  const uint64_t nearest = key_of(source, cut);
  if (value_of(source, nearest) > cut) return nearest;
  // -0 and 0 are equal, but each has a key.
  return value_of(source, nearest + 1) <= cut ? nearest + 2 : nearest + 1;
}

}  // namespace

RestatedTest restate(const Test& test, const Pipeline& pipeline) {
  const Source source = pipeline.source;
  std::vector<uint64_t> candidates;
  for (const double cut : test.cuts) {
    if (const auto key = key_above(cut, source, pipeline.variables[test.feature].bits)) {
      candidates.push_back(*key);
    }
  }
  if (source != Source::kPacket) {
    // The keys beyond the infinities are missing values.
    candidates.push_back(key_of(source, -HUGE_VAL));
    candidates.push_back(key_of(source, HUGE_VAL) + 1);
  }
  std::ranges::sort(candidates);

  RestatedTest restated{{test.feature}, test.goes_left(value_of(source, 0))};
  bool left = restated.no_goes_left;
  for (const uint64_t key : candidates) {
    if (test.goes_left(value_of(source, key)) == left) continue;
    left = !left;
    restated.question.flips.push_back(key);
  }
  return restated;
}

}  // namespace offramp
