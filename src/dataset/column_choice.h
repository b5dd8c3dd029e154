// Which of a table's columns hold the classes and the features.

#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "dataset/csv.h"
#include "dataset/load.h"

namespace offramp {

// Without --label, only a column that leaves no doubt is taken.
size_t choose_label_column(const CsvReader& table, const Selection& selection);

// Those of --fields, or else all that can serve, less those of --ignore.
std::vector<size_t> choose_feature_columns(const CsvReader& table, const Selection& selection,
                                           std::optional<size_t> label);

}  // namespace offramp
