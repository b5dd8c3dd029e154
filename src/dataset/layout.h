// Works out from a table's first records how it is laid out.

#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dataset/number.h"
#include "dataset/records.h"

namespace offramp {

enum class Content {
  kNumbers,
  kText,     // Most of the cells that are filled are no numbers.
  kNothing,  // All are missing, so a later row must tell.
};

struct Layout {
  size_t titles = 0;  // Records above the header, or above the first row if there is no header.
  bool has_header = false;
  size_t width = 0;
  DecimalMark mark = DecimalMark::kUnknown;
  std::vector<Content> contents;  // Of each column.
};

Layout find_layout(std::span<const Record> sample, char separator);

}  // namespace offramp
