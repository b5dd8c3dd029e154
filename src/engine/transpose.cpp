#include "engine/transpose.h"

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

// False if some value is not a whole number of 31 bits.
template <typename Real>
bool to_whole(const Real* values, size_t count, uint32_t* wholes) {
  bool all_whole = true;
  const auto convert = [&](auto tag, size_t i) HWY_ATTR {
    constexpr hn::Rebind<int32_t, decltype(tag)> kSigned;
    constexpr hn::RebindToUnsigned<decltype(kSigned)> kUnsigned;
    const auto value = hn::LoadU(tag, values + i);
    const auto fitting = hn::IfThenElseZero(hn::Lt(hn::Abs(value), hn::Set(tag, 0x1p31)), value);
    const auto whole = hn::Trunc(hn::Abs(fitting));
    all_whole &= hn::AllTrue(tag, hn::Eq(whole, value));
    if constexpr (sizeof(Real) == 4) {
      hn::StoreU(hn::BitCast(kUnsigned, hn::ConvertTo(kSigned, whole)), kUnsigned, wholes + i);
    } else {
      hn::StoreU(hn::BitCast(kUnsigned, hn::DemoteTo(kSigned, whole)), kUnsigned, wholes + i);
    }
  };
  constexpr hn::ScalableTag<Real> kTag;
  size_t i = 0;
  for (; all_whole && i + hn::Lanes(kTag) <= count; i += hn::Lanes(kTag)) convert(kTag, i);
  for (; all_whole && i < count; ++i) convert(hn::CappedTag<Real, 1>(), i);
  return all_whole;
}

// Takes squares of 4 x 4, and returns how many rows they covered.
size_t transpose_squares([[maybe_unused]] const uint32_t* values, [[maybe_unused]] size_t width,
                         [[maybe_unused]] FieldBatch& batch) {
#if HWY_TARGET == HWY_SCALAR
  return 0;
#else
  constexpr hn::FixedTag<uint32_t, 4> kTag;
  const size_t rows = width < 4 ? 0 : batch.rows() / 4 * 4;
  for (size_t next = 0; rows > 0 && next < width; next += 4) {
    const size_t first = std::min(next, width - 4);
    uint32_t* const to[] = {batch.column(first), batch.column(first + 1), batch.column(first + 2),
                            batch.column(first + 3)};
    for (size_t row = 0; row < rows; row += 4) {
      const auto line = [&](size_t i) HWY_ATTR {
        return hn::LoadU(kTag, values + (row + i) * width + first);
      };
      const auto even_left = hn::InterleaveLower(kTag, line(0), line(2));
      const auto odd_left = hn::InterleaveLower(kTag, line(1), line(3));
      const auto even_right = hn::InterleaveUpper(kTag, line(0), line(2));
      const auto odd_right = hn::InterleaveUpper(kTag, line(1), line(3));
      hn::StoreU(hn::InterleaveLower(kTag, even_left, odd_left), kTag, to[0] + row);
      hn::StoreU(hn::InterleaveUpper(kTag, even_left, odd_left), kTag, to[1] + row);
      hn::StoreU(hn::InterleaveLower(kTag, even_right, odd_right), kTag, to[2] + row);
      hn::StoreU(hn::InterleaveUpper(kTag, even_right, odd_right), kTag, to[3] + row);
    }
  }
  return rows;
#endif
}

}  // namespace
}  // namespace offramp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace offramp {
namespace {

template <typename From, typename To>
void copy_rows(const From* values, size_t width, size_t first_row, Columns<To>& batch) {
  for (size_t i = 0; i < width; ++i) {
    To* const column = batch.column(i);
    for (size_t row = first_row; row < batch.rows(); ++row) column[row] = values[row * width + i];
  }
}

template <typename Real>
AnyBatch reals_to_columns(const Real* values, size_t width, size_t rows) {
  uint32_t* const wholes = scratch<uint32_t, struct WholeRows>(width).column(0);
  if (OFFRAMP_KERNEL(to_whole<Real>)(values, width * rows, wholes)) {
    return to_columns(wholes, width, rows);
  }
  RealBatch& batch = scratch<double, struct Transposed>(width, rows);
  copy_rows(values, width, 0, batch);
  return &batch;
}

}  // namespace

AnyBatch to_columns(const uint32_t* values, size_t width, size_t rows) {
  FieldBatch& batch = scratch<uint32_t, struct Transposed>(width, rows);
  copy_rows(values, width, OFFRAMP_KERNEL(transpose_squares)(values, width, batch), batch);
  return &batch;
}

AnyBatch to_columns(const float* values, size_t width, size_t rows) {
  return reals_to_columns(values, width, rows);
}

AnyBatch to_columns(const double* values, size_t width, size_t rows) {
  return reals_to_columns(values, width, rows);
}

const FieldBatch* as_fields(Block<double> block, size_t width) {
  FieldBatch& batch = scratch<uint32_t, struct WholeColumns>(width, block.rows());
  for (size_t i = 0; i < width; ++i) {
    if (!OFFRAMP_KERNEL(to_whole<double>)(block.column(i), block.rows(), batch.column(i)))
      return nullptr;
  }
  return &batch;
}

}  // namespace offramp
#endif
