#pragma once

#include <cstddef>
#include <span>

#include "train/grown_tree.h"
#include "train/sorted_columns.h"

namespace offramp {

// Columns that may be split only at the `count` thresholds that did the most for `pilots`. Each
// threshold costs a switch table entries and a bit of key, however many nodes use it.
SortedColumns share_thresholds(const SortedColumns& columns, std::span<const GrownTree> pilots,
                               size_t count);

}  // namespace offramp
