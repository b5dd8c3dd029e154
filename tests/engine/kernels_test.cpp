// The kernels that prepare rows, against plain loops.

#include <algorithm>
#include <array>
#include <cmath>

#include "circuit/reals.h"
#include "engine/random/random_models.h"
#include "engine/transpose.h"
#include "harness/harness.h"

namespace offramp {
namespace {

template <typename Value>
void check_transposition(Dice& dice) {
  const size_t width = dice.between(1, 20);
  const size_t rows = dice.one_in(2) ? FieldBatch::kBlock : dice.below(FieldBatch::kBlock);
  std::vector<Value> values(width * rows);
  for_each_simd([&] {
    std::ranges::generate(values, [&] { return dice.bits(20); });
    const Columns<Value>& batch = to_columns(values.data(), width, rows);
    ASSERT_EQ(batch.rows(), rows);
    for (size_t i = 0; i < values.size(); ++i) {
      ASSERT_EQ(batch.column(i % width)[i / width], values[i]) << i;
    }
  });
}

TEST(Kernels, TurnRowsIntoColumns) {
  for_each_seed(40, check_transposition<uint32_t>);
  for_each_seed(40, check_transposition<float>);
  for_each_seed(40, check_transposition<double>);
}

// Whole numbers of `bits`, but for one at any place.
template <typename Real>
std::vector<Real> wholes_but_one(Dice& dice, int bits, double odd) {
  std::vector<Real> values(dice.between(1, 200));
  std::ranges::generate(values, [&] { return dice.bits(bits); });
  values[dice.below(values.size())] = odd;
  return values;
}

template <typename Real, int kMostBits>
void check_wholes(Dice& dice) {
  const int bits = dice.between(1, kMostBits);
  const double limit = std::ldexp(1, bits);
  const auto good = wholes_but_one<Real>(dice, bits, limit - 1);
  const double odd = dice.pick(
      std::array<double, 9>{limit, limit - 0.5, -1, 1e-40, -0x1p23, -0x1p52, 1e30, NAN, HUGE_VAL});
  const auto bad = wholes_but_one<Real>(dice, bits, odd);
  for_each_simd([&] {
    std::vector<uint32_t> wholes(good.size());
    ASSERT_TRUE(to_whole<Real>(good, bits, wholes.data()));
    ASSERT_EQ(wholes, std::vector<uint32_t>(good.begin(), good.end()));
    wholes.resize(bad.size());
    ASSERT_FALSE(to_whole<Real>(bad, bits, wholes.data())) << odd;
    ASSERT_EQ(all_finite<Real>(bad), std::isfinite(odd)) << odd;
  });
}

TEST(Kernels, TellWholeAndFiniteNumbersFromOthers) {
  for_each_seed(200, check_wholes<float, 23>);
  for_each_seed(200, check_wholes<double, 32>);
}

}  // namespace
}  // namespace offramp
