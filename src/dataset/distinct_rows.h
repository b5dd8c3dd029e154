#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dataset/dataset.h"

namespace offramp {

// An index that keeps a dataset, which starts empty, from holding a row twice in one class.
class DistinctRows {
 public:
  explicit DistinctRows(Dataset& data) : data_(&data), slots_(1024) {}

  // The row's number. A new row starts with counts of zero.
  uint32_t find_or_add(std::span<const float> values, uint32_t class_number);

 private:
  struct Slot {
    uint32_t hash = 0;  // 0 if the slot is free.
    uint32_t row = 0;
  };

  void grow();

  Dataset* data_;
  std::vector<Slot> slots_;  // Probed in order, and at most half full.
};

}  // namespace offramp
