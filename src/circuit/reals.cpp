#include "circuit/reals.h"

#include <algorithm>
#include <limits>

#include "circuit/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "circuit/reals.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace offramp::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Whether `faults(tag, i)` sets no bit for any vector of values from place i on. It stops soon
// after one does.
template <typename Real, typename Faults>
HWY_INLINE bool is_faultless(size_t count, Faults faults) {
  size_t i = 0;
  const auto scan = [&](auto tag, size_t step) HWY_ATTR {
    constexpr hn::RebindToUnsigned<decltype(tag)> kBits;
    for (; i + step <= count; i += step) {
      auto found = hn::Zero(tag);
#pragma GCC unroll 4
      for (size_t at = 0; at < step; at += hn::Lanes(tag))
        found = hn::Or(found, faults(tag, i + at));
      if (!hn::AllTrue(kBits, hn::Eq(hn::BitCast(kBits, found), hn::Zero(kBits)))) return false;
    }
    return true;
  };
  constexpr hn::ScalableTag<Real> kTag;
  return scan(kTag, 4 * hn::Lanes(kTag)) && scan(hn::CappedTag<Real, 1>(), 1);
}

template <typename Real>
bool all_finite(std::span<const Real> values) {
  return is_faultless<Real>(values.size(), [&](auto tag, size_t i) HWY_ATTR {
    const auto value = hn::LoadU(tag, &values[i]);
    return hn::Sub(value, value);
  });
}

// From 2^23 on, floats lie one apart. So adding that rounds a value, and leaves it as an integer in
// the sum's low bits. Doubles do the same from 2^52.
template <typename Real>
bool to_whole(std::span<const Real> values, int bits, uint32_t* wholes) {
  using Bits = hwy::MakeUnsigned<Real>;
  constexpr Bits kShift = Bits{1} << (std::numeric_limits<Real>::digits - 1);
  const Bits largest = std::min<uint64_t>(kShift, uint64_t{1} << bits) - 1;
  return is_faultless<Real>(values.size(), [=](auto tag, size_t i) HWY_ATTR {
    constexpr hn::RebindToUnsigned<decltype(tag)> kBits;
    constexpr hn::Rebind<uint32_t, decltype(tag)> kWhole;
    const auto value = hn::LoadU(tag, &values[i]);
    const auto shift = hn::Set(tag, kShift);
    const auto low = hn::And(hn::Add(value, shift), hn::BitCast(tag, hn::Set(kBits, largest)));
    if constexpr (sizeof(Real) == sizeof(uint32_t)) {
      hn::StoreU(hn::BitCast(kWhole, low), kWhole, wholes + i);
    } else {
      hn::StoreU(hn::TruncateTo(kWhole, hn::BitCast(kBits, low)), kWhole, wholes + i);
    }
    return hn::Xor(hn::Sub(hn::Or(low, shift), shift), value);
  });
}

}  // namespace
}  // namespace offramp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace offramp {

template <typename Real>
bool all_finite(std::span<const Real> values) {
  return OFFRAMP_KERNEL(all_finite<Real>)(values);
}

template <typename Real>
bool to_whole(std::span<const Real> values, int bits, uint32_t* wholes) {
  return OFFRAMP_KERNEL(to_whole<Real>)(values, bits, wholes);
}

template <typename Real>
const FieldBatch* as_fields(Block<Real> block, size_t width) {
  FieldBatch& batch = scratch<uint32_t, struct WholeColumns>(width, block.rows());
  for (size_t i = 0; i < width; ++i) {
    if (!to_whole(std::span(block.column(i), block.rows()), 32, batch.column(i))) return nullptr;
  }
  batch.set_upcoming(block.batch().upcoming());
  return &batch;
}

const RealBatch& as_doubles(Block<float> block, size_t width) {
  RealBatch& batch = scratch<double, struct WideColumns>(width, block.rows());
  for (size_t i = 0; i < width; ++i)
    std::copy_n(block.column(i), RealBatch::kBlock, batch.column(i));
  batch.set_upcoming(block.batch().upcoming());
  return batch;
}

template bool all_finite(std::span<const float>);
template bool all_finite(std::span<const double>);
template bool to_whole(std::span<const float>, int, uint32_t*);
template bool to_whole(std::span<const double>, int, uint32_t*);
template const FieldBatch* as_fields(Block<float>, size_t);
template const FieldBatch* as_fields(Block<double>, size_t);

}  // namespace offramp
#endif
