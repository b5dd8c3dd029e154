#include "engine/forest_kernels.h"

#include "circuit/circuit.h"
#include "circuit/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/forest_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace offramp::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void split_order_keys(const double* values, uint32_t* low, uint32_t* high) {
  constexpr hn::ScalableTag<double> kReal;
  constexpr hn::RebindToSigned<decltype(kReal)> kSigned;
  constexpr hn::RebindToUnsigned<decltype(kReal)> kKey;
  constexpr hn::Rebind<uint32_t, decltype(kReal)> kHalf;
  for (size_t row = 0; row < kBlockRows; row += hn::Lanes(kReal)) {
    const auto value = hn::LoadU(kReal, values + row);
    const auto bits = hn::BitCast(kSigned, value);
    const auto flips = hn::Or(hn::BroadcastSignBit(bits), hn::SignBit(kSigned));
    const auto key = hn::IfThenZeroElse(hn::RebindMask(kKey, hn::IsNaN(value)),
                                        hn::BitCast(kKey, hn::Xor(bits, flips)));
    hn::StoreU(hn::TruncateTo(kHalf, key), kHalf, low + row);
    hn::StoreU(hn::TruncateTo(kHalf, hn::ShiftRight<32>(key)), kHalf, high + row);
  }
}

void add_leaves(std::span<const int32_t> table, const uint32_t* codes, int32_t* sums) {
  constexpr hn::CappedTag<int32_t, kTablePadding> kTag;
  constexpr int32_t kLanes = hn::MaxLanes(kTag);
  constexpr hn::RebindToUnsigned<decltype(kTag)> kUnsigned;
  // Shuffling a few vectors of the table is quicker than a load for each lane.
  const bool shuffle = table.size() <= kLanes * kLanes * 3 / 4;

  for (size_t row = 0; row < kBlockRows; row += kLanes) {
    const auto code = hn::BitCast(kTag, hn::LoadU(kUnsigned, codes + row));
    auto value = hn::Zero(kTag);
    if (shuffle) {
      const auto lane = hn::IndicesFromVec(kTag, hn::And(code, hn::Set(kTag, kLanes - 1)));
      auto last_before = hn::Set(kTag, -1);
      for (size_t first = 0; first < table.size(); first += kLanes) {
        const auto found = hn::TableLookupLanes(hn::LoadU(kTag, &table[first]), lane);
        value = hn::IfThenElse(hn::Gt(code, last_before), found, value);
        last_before = hn::Add(last_before, hn::Set(kTag, kLanes));
      }
    } else {
      value = hn::GatherIndex(kTag, table.data(), code);
    }
    hn::StoreU(hn::Add(hn::LoadU(kTag, sums + row), value), kTag, sums + row);
  }
}

constexpr hn::CappedTag<int32_t, kScorePadding> kScores;
constexpr size_t kScoreLanes = hn::MaxLanes(kScores);

void add_leaf_rows(std::span<const int32_t* const> tables, const FieldBatch& codes, size_t width,
                   const int32_t* bias, int32_t* sums) {
  constexpr size_t kRows = 8;
  for (size_t score = 0; score < width; score += kScoreLanes) {
    for (size_t row = 0; row < kBlockRows; row += kRows) {
      int32_t* const first = sums + row * width + score;
      hn::Vec<decltype(kScores)> totals[kRows];
#pragma GCC unroll 8
      for (size_t i = 0; i < kRows; ++i) {
        totals[i] = hn::LoadU(kScores, bias != nullptr ? bias + score : first + i * width);
      }
      for (size_t tree = 0; tree < tables.size(); ++tree) {
        const int32_t* const table = tables[tree] + score;
        const uint32_t* const code = codes.column(tree) + row;
#pragma GCC unroll 8
        for (size_t i = 0; i < kRows; ++i) {
          totals[i] = hn::Add(totals[i], hn::LoadU(kScores, table + code[i] * width));
        }
      }
#pragma GCC unroll 8
      for (size_t i = 0; i < kRows; ++i) hn::StoreU(totals[i], kScores, first + i * width);
    }
  }
}

void find_highest(const int32_t* sums, size_t width, uint32_t* classes) {
  for (size_t row = 0; row < kBlockRows; ++row, sums += width) {
    auto highest = hn::LoadU(kScores, sums);
    for (size_t score = kScoreLanes; score < width; score += kScoreLanes) {
      highest = hn::Max(highest, hn::LoadU(kScores, sums + score));
    }
    highest = hn::MaxOfLanes(kScores, highest);
    for (size_t score = width; score > 0;) {
      score -= kScoreLanes;
      const intptr_t lane =
          hn::FindFirstTrue(kScores, hn::Eq(hn::LoadU(kScores, sums + score), highest));
      classes[row] = lane < 0 ? classes[row] : score + lane;
    }
  }
}

}  // namespace
}  // namespace offramp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace offramp {

void split_order_keys(const double* values, uint32_t* low, uint32_t* high) {
  OFFRAMP_KERNEL(split_order_keys)(values, low, high);
}

void add_leaves(std::span<const int32_t> table, const uint32_t* codes, int32_t* sums) {
  OFFRAMP_KERNEL(add_leaves)(table, codes, sums);
}

void add_leaf_rows(std::span<const int32_t* const> tables, const FieldBatch& codes, size_t width,
                   const int32_t* bias, int32_t* sums) {
  OFFRAMP_KERNEL(add_leaf_rows)(tables, codes, width, bias, sums);
}

void find_highest(const int32_t* sums, size_t width, uint32_t* classes) {
  OFFRAMP_KERNEL(find_highest)(sums, width, classes);
}

}  // namespace offramp
#endif
