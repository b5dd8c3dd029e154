// The vector code around a forest's circuit. Each function works on a whole block of rows.

#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "support/columns.h"

namespace offramp {

// An integer that sorts as the double does. No number has the key 0, which is left for NaN.
inline uint64_t order_key(double x) {
  const auto bits = std::bit_cast<uint64_t>(x);
  return bits >> 63 == 1 ? ~bits : bits | uint64_t{1} << 63;
}

// The halves of each value's key.
void split_order_keys(const double* values, uint32_t* low, uint32_t* high);

// Tables of leaves, and rows of scores, are padded to a multiple of these many values.
constexpr size_t kTablePadding = 16;
constexpr size_t kScorePadding = 8;

// sums[row] += table[codes[row]]
void add_leaves(std::span<const int32_t> table, const uint32_t* codes, int32_t* sums);

// The same for several trees whose leaves hold a row of scores each. `sums` is stored by rows, and
// `codes` has a column for each table. If there is a `bias`, the sums start from it.
void add_leaf_rows(std::span<const int32_t* const> tables, const FieldBatch& codes, size_t width,
                   const int32_t* bias, int32_t* sums);

// The place of the first highest score in each row.
void find_highest(const int32_t* sums, size_t width, uint32_t* classes);

}  // namespace offramp
