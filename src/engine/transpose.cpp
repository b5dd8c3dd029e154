#include "engine/transpose.h"

#include <algorithm>
#include <array>

#include "circuit/block.h"
#include "circuit/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/transpose.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace offramp::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET != HWY_SCALAR

// A vector whose 128-bit parts come from places `step` apart.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_parts(Tag tag, const hn::TFromD<Tag>* values, size_t step) {
  constexpr size_t kParts = hn::MaxLanes(Tag()) * sizeof(*values) / 16;
  if constexpr (kParts == 1) {
    return hn::LoadU(tag, values);
  } else {
    constexpr hn::Half<Tag> kHalf;
    return hn::Combine(tag, load_parts(kHalf, values + kParts / 2 * step, step),
                       load_parts(kHalf, values, step));
  }
}

// Each 128-bit part of a vector takes a square of values, such as 4 x 4 floats. Interleaving the
// first half of its lines with the second, once for each halving of its side, transposes it.
// Returns how many rows the squares covered.
template <typename Value>
size_t transpose_squares(const Value* values, size_t width, Columns<Value>& batch) {
  constexpr hn::ScalableTag<Value> kTag;
  constexpr size_t kSide = 16 / sizeof(Value);
  const size_t rows = width < kSide ? 0 : batch.rows() - batch.rows() % hn::Lanes(kTag);
  for (size_t next = 0; rows > 0 && next < width; next += kSide) {
    const size_t first = std::min(next, width - kSide);
    Value* const to = batch.column(first);
    const size_t stride = batch.column(1) - batch.column(0);
    for (size_t row = 0; row < rows; row += hn::Lanes(kTag)) {
      std::array<hn::Vec<decltype(kTag)>, kSide> lines;
#pragma GCC unroll 4
      for (size_t i = 0; i < kSide; ++i) {
        lines[i] = load_parts(kTag, values + (row + i) * width + first, kSide * width);
      }
#pragma GCC unroll 2
      for (size_t side = kSide; side > 1; side /= 2) {
        const auto old = lines;
#pragma GCC unroll 2
        for (size_t i = 0; i < kSide / 2; ++i) {
          lines[2 * i] = hn::InterleaveLower(kTag, old[i], old[i + kSide / 2]);
          lines[2 * i + 1] = hn::InterleaveUpper(kTag, old[i], old[i + kSide / 2]);
        }
      }
#pragma GCC unroll 4
      for (size_t i = 0; i < kSide; ++i) hn::StoreU(lines[i], kTag, to + i * stride + row);
    }
  }
  return rows;
}

#else

template <typename Value>
size_t transpose_squares(const Value* /*values*/, size_t /*width*/, Columns<Value>& /*batch*/) {
  return 0;
}

#endif

}  // namespace
}  // namespace offramp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace offramp {

template <typename Value>
Columns<Value>& to_columns(const Value* values, size_t width, size_t rows) {
  Columns<Value>& batch = scratch<Value, struct Transposed>(width, rows);
  const size_t done = OFFRAMP_KERNEL(transpose_squares<Value>)(values, width, batch);
  for (size_t i = 0; i < width; ++i) {
    for (size_t row = done; row < rows; ++row) batch.column(i)[row] = values[row * width + i];
  }
  return batch;
}

template FieldBatch& to_columns(const uint32_t*, size_t, size_t);
template FloatBatch& to_columns(const float*, size_t, size_t);
template RealBatch& to_columns(const double*, size_t, size_t);

}  // namespace offramp
#endif
