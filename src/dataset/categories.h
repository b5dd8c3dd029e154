// How a column of text becomes numbers to learn from.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dataset/csv.h"
#include "dataset/dataset.h"
#include "dataset/text.h"

namespace offramp {

// Numbers the texts of a column as they come.
class Vocabulary {
 public:
  uint32_t number_of(const CsvReader& table, size_t column);

  const std::vector<std::string>& texts() const { return texts_; }

 private:
  TextMap<uint32_t> numbers_;
  std::vector<std::string> texts_;
  uint32_t latest_ = 0;
};

// Makes `texts` the categories of a feature whose values number them. NaN stands for the first.
//
// A category's value is its place in a list, and a tree can cut that list only in two. So those
// that go with the same class are put side by side. The test part has no say.
void order_categories(Dataset& data, size_t feature, const std::vector<std::string>& texts);

}  // namespace offramp
