#include "pipeline/inputs.h"

#include <bit>
#include <cmath>

namespace offramp {
namespace {

template <typename Word>
constexpr Word kSign = Word{1} << (8 * sizeof(Word) - 1);

template <typename Word, typename Real>
Word to_key(Real value) {
  const auto bits = std::bit_cast<Word>(value);
  return (bits & kSign<Word>) != 0 ? ~bits : bits | kSign<Word>;
}

template <typename Real, typename Word>
Real from_key(Word key) {
  return std::bit_cast<Real>((key & kSign<Word>) != 0 ? key ^ kSign<Word> : ~key);
}

}  // namespace

uint64_t key_of(Source source, double value) {
  if (std::isnan(value)) return 0;
  if (source == Source::kFloat32) return to_key<uint32_t>(static_cast<float>(value));
  return source == Source::kFloat64 ? to_key<uint64_t>(value) : static_cast<uint64_t>(value);
}

double value_of(Source source, uint64_t key) {
  if (source == Source::kFloat32) return from_key<float>(static_cast<uint32_t>(key));
  return source == Source::kFloat64 ? from_key<double>(key) : static_cast<double>(key);
}

}  // namespace offramp
