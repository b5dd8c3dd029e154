#pragma once

#include <cstdint>
#include <span>

#include "dataset/dataset.h"
#include "support/hash_index.h"

namespace offramp {

// An index that keeps a dataset, which starts empty, from holding a row twice in one class.
class DistinctRows {
 public:
  explicit DistinctRows(Dataset& data) : data_(&data) {}

  // The row's number. A new row starts with counts of zero.
  uint32_t find_or_add(std::span<const float> values, uint32_t class_number);

 private:
  Dataset* data_;
  HashIndex index_;
};

}  // namespace offramp
