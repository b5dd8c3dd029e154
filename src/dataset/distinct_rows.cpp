#include "dataset/distinct_rows.h"

#include <bit>
#include <cstring>

namespace offramp {
namespace {

uint32_t hash_row(std::span<const float> values, uint32_t class_number) {
  constexpr uint64_t kGolden = 0x9E3779B97F4A7C15;
  uint64_t hash = class_number * kGolden;
  for (const float value : values) {
    hash = std::rotl(hash, 23) + std::bit_cast<uint32_t>(value) * kGolden;
  }
  return static_cast<uint32_t>((hash ^ hash >> 29) * kGolden >> 32);
}

}  // namespace

uint32_t DistinctRows::find_or_add(std::span<const float> values, uint32_t class_number) {
  const uint32_t hash = hash_row(values, class_number);
  // As bytes, a missing value equals itself.
  const auto bytes = std::as_bytes(values);
  const auto is_same = [&](uint32_t row) {
    return data_->classes[row] == class_number &&
           std::memcmp(data_->row(row).data(), bytes.data(), bytes.size()) == 0;
  };
  if (const auto row = index_.find(hash, is_same)) return *row;
  data_->values.insert(data_->values.end(), values.begin(), values.end());
  data_->classes.push_back(class_number);
  data_->counts.emplace_back();
  return index_.add(hash);
}

}  // namespace offramp
