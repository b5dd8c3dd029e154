#include "engine/linear_screen.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "circuit/simd.h"
#include "engine/dense.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/linear_screen.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace offramp::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> kFloat;
constexpr hn::RebindToUnsigned<decltype(kFloat)> kUnsigned;
constexpr size_t kLanes = hn::MaxLanes(kFloat);
constexpr size_t kVectors = 4;
constexpr size_t kRows = kVectors * kLanes;
using Vector = hn::Vec<decltype(kFloat)>;

// Each fills a tile's column.

HWY_INLINE void to_floats(const float* values, float* floats) {
  hwy::CopyBytes<kRows * sizeof(float)>(values, floats);
}

HWY_INLINE void to_floats(const uint32_t* values, float* floats) {
#pragma GCC unroll 4
  for (size_t row = 0; row < kRows; row += kLanes) {
    hn::Store(hn::ConvertTo(kFloat, hn::Load(kUnsigned, values + row)), kFloat, floats + row);
  }
}

// Some targets turn a double that is too large into the largest float, which would raise no doubt.
HWY_INLINE void to_floats(const double* values, float* floats) {
  constexpr hn::CappedTag<double, kLanes> kDouble;
  constexpr hn::Rebind<float, decltype(kDouble)> kNarrow;
#pragma GCC unroll 8
  for (size_t row = 0; row < kRows; row += hn::Lanes(kDouble)) {
    const auto value = hn::DemoteTo(kNarrow, hn::Load(kDouble, values + row));
    const auto fits = hn::Lt(hn::Abs(value), hn::Set(kNarrow, FLT_MAX));
    hn::Store(hn::IfThenElse(fits, value, hn::Inf(kNarrow)), kNarrow, floats + row);
  }
}

// The bias plus the weighted columns, or their sizes, for a tile of rows.
template <bool kSizes>
HWY_INLINE void weigh(const float* row, size_t features, const float* tile,
                      Vector (&sums)[kVectors]) {
#pragma GCC unroll 4
  for (Vector& sum : sums) sum = hn::Set(kFloat, row[0]);
  for (size_t i = 0; i < features; ++i, tile += kRows) {
    const Vector weight = hn::Set(kFloat, row[1 + i]);
#pragma GCC unroll 4
    for (size_t v = 0; v < kVectors; ++v) {
      const Vector value = hn::Load(kFloat, tile + v * kLanes);
      sums[v] = hn::MulAdd(weight, kSizes ? hn::Abs(value) : value, sums[v]);
    }
  }
}

// Returns a bit for each row that is in doubt.
uint64_t screen_tile(const LinearScreen& screen, const float* tile, uint32_t* classes) {
  struct Race {
    Vector best;
    Vector next;
    hn::Vec<decltype(kUnsigned)> place;
  };
  const Vector lowest = hn::Set(kFloat, -FLT_MAX);
  const Race start{lowest, lowest, hn::Zero(kUnsigned)};
  Race races[kVectors] = {start, start, start, start};

  Vector sums[kVectors];
  const float* row = screen.rows.data();
  for (uint32_t score = 0; score < screen.scores; ++score, row += 1 + screen.features) {
    weigh</*kSizes=*/false>(row, screen.features, tile, sums);
#pragma GCC unroll 4
    for (size_t v = 0; v < kVectors; ++v) {
      auto& [best, next, place] = races[v];
      const auto leads = hn::RebindMask(kUnsigned, hn::Gt(sums[v], best));
      place = hn::IfThenElse(leads, hn::Set(kUnsigned, score), place);
      next = hn::Max(next, hn::Min(best, sums[v]));
      best = hn::Max(best, sums[v]);
    }
  }

  // Each of two scores is rounded once for each addition, and thrice within each term. Each time it
  // moves by at most half an epsilon of the terms' total size. The tolerance is twice all that.
  weigh</*kSizes=*/true>(row, screen.features, tile, sums);
  const Vector tolerance = hn::Set(kFloat, 2 * (screen.features + 3) * FLT_EPSILON);
  uint64_t doubts = 0;
#pragma GCC unroll 4
  for (size_t v = 0; v < kVectors; ++v) {
    const auto& [best, next, place] = races[v];
    const auto sure = hn::Gt(hn::Sub(best, next), hn::Mul(sums[v], tolerance));
    uint8_t bits[8] = {};
    hn::StoreMaskBits(kFloat, hn::Not(sure), bits);
    doubts |= (uint64_t{bits[1]} << 8 | bits[0]) << (v * kLanes);
    hn::StoreU(place, kUnsigned, classes + v * kLanes);
  }
  return doubts;
}

template <typename Value>
void screen_block(const LinearScreen& screen, Block<Value> block, uint32_t* classes,
                  std::vector<size_t>& doubts) {
  float* const tile = scratch<float, LinearScreen>(screen.features).column(0);
  size_t part = 0;
  for (size_t first = 0; first < block.rows(); first += kRows) {
    for (size_t i = 0; i < screen.features; ++i) {
      block.prefetch_next(part++, kRows);
      to_floats(block.column(i) + first, tile + i * kRows);
    }
    for (uint64_t bits = screen_tile(screen, tile, classes + first); bits != 0; bits &= bits - 1) {
      const size_t row = first + std::countr_zero(bits);
      if (row < block.rows()) doubts.push_back(row);
    }
  }
}

}  // namespace
}  // namespace offramp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace offramp {

std::optional<LinearScreen> make_screen(const Model& model) {
  if (!is_linear(model) || !model.layers.empty()) return std::nullopt;
  if (model.rule != Rule::kHighest || model.lead > 0) return std::nullopt;
  const auto& polynomial = std::get<Polynomial>(model.form);
  LinearScreen screen{model.features.size(), polynomial.bias.size()};

  // Sizes start above the numbers that a float holds with fewer digits.
  constexpr double kTiny = FLT_MIN / FLT_EPSILON;
  std::vector<double> sizes(1 + screen.features, kTiny);
  for (size_t score = 0; score < screen.scores; ++score) {
    const std::vector<Term>& terms = polynomial.terms[score];
    double bias = polynomial.bias[score];
    double bias_size = std::abs(bias);
    for (size_t i = 0; i < terms.size(); ++i) {
      bias -= terms[i].centre * terms[i].linear;
      bias_size += std::abs(terms[i].centre * terms[i].linear);
      sizes[1 + i] = std::max(sizes[1 + i], std::abs(terms[i].linear));
    }
    sizes[0] = std::max(sizes[0], bias_size);
    screen.rows.push_back(bias);
    for (const Term& term : terms) screen.rows.push_back(term.linear);
  }
  // A value that is too small for a float loses digits too.
  for (size_t i = 1; i < sizes.size(); ++i) sizes[0] += sizes[i] * kTiny;
  screen.rows.insert(screen.rows.end(), sizes.begin(), sizes.end());
  return screen;
}

template <typename Value>
std::span<const size_t> screen_block(const LinearScreen& screen, Block<Value> block,
                                     uint32_t* classes) {
  thread_local std::vector<size_t> doubts;
  doubts.clear();
  OFFRAMP_KERNEL(screen_block<Value>)(screen, block, classes, doubts);
  return doubts;
}

template std::span<const size_t> screen_block(const LinearScreen&, Block<uint32_t>, uint32_t*);
template std::span<const size_t> screen_block(const LinearScreen&, Block<float>, uint32_t*);
template std::span<const size_t> screen_block(const LinearScreen&, Block<double>, uint32_t*);

}  // namespace offramp
#endif
