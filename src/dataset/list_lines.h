// Cuts a list of labels into cells, whether a spreadsheet saved it or someone typed it.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "dataset/records.h"

namespace offramp {

struct ListLine {
  size_t number = 0;
  Record cells;

  std::string cell(size_t column) const { return column < cells.size() ? cells[column] : ""; }
  // The first cell that is a MAC address.
  std::optional<size_t> mac_column() const;
};

// Without comments and empty lines. There is at least one.
std::vector<ListLine> read_list_lines(const Path& path);

}  // namespace offramp
