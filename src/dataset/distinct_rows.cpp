#include "dataset/distinct_rows.h"

#include <bit>
#include <cstring>
#include <utility>

namespace offramp {
namespace {

// Never 0.
uint32_t hash_row(std::span<const float> values, uint32_t class_number) {
  constexpr uint64_t kGolden = 0x9E3779B97F4A7C15;
  uint64_t hash = class_number * kGolden;
  for (const float value : values) {
    hash = std::rotl(hash, 23) + std::bit_cast<uint32_t>(value) * kGolden;
  }
  return static_cast<uint32_t>((hash ^ hash >> 29) * kGolden >> 32) | 0x80000000;
}

}  // namespace

uint32_t DistinctRows::find_or_add(std::span<const float> values, uint32_t class_number) {
  const uint32_t hash = hash_row(values, class_number);
  const size_t mask = slots_.size() - 1;
  size_t at = hash & mask;
  for (; slots_[at].hash != 0; at = (at + 1) & mask) {
    const uint32_t row = slots_[at].row;
    if (slots_[at].hash != hash || data_->classes[row] != class_number) continue;
    // As bytes, a missing value equals itself.
    const auto bytes = std::as_bytes(values);
    if (std::memcmp(&data_->values[row * values.size()], bytes.data(), bytes.size()) == 0) {
      return row;
    }
  }
  const auto row = static_cast<uint32_t>(data_->size());
  slots_[at] = {hash, row};
  data_->values.insert(data_->values.end(), values.begin(), values.end());
  data_->classes.push_back(class_number);
  data_->counts.emplace_back();
  if (2 * data_->size() > slots_.size()) grow();
  return row;
}

void DistinctRows::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(4 * slots_.size()));
  const size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.hash == 0) continue;
    size_t at = slot.hash & mask;
    while (slots_[at].hash != 0) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

}  // namespace offramp
