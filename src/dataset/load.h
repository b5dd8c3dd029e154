// Reads captures, folders of captures and tables into a dataset. Memory follows the number of
// distinct rows, not the size of the files.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "dataset/dataset.h"
#include "support/files.h"

namespace offramp {

// The flags of `train` that say what to take from the data. Each may be empty.
struct Selection {
  std::string fields;                        // Header fields, or a table's columns.
  Path labels;                               // A list of MAC addresses and classes.
  std::string label;                         // The classes' column, in a table or in that list.
  std::string ignore;                        // Fields or columns to leave out.
  std::string_view default_fields = "iisy";  // For captures, if `fields` is empty.
  bool unlabelled = false;                   // All rows get one nameless class.
};

// Folders for each class, captures with a list of labels, or tables with a column of labels.
Dataset read_training_data(std::span<const Path> paths, const Selection& selection);

// More labelled rows with the features of `training`. Their classes may differ from its classes.
Dataset read_test_data(std::span<const Path> paths, const Selection& selection,
                       const Dataset& training);

// A model's inputs from any mix of captures, folders and tables, all in one nameless class.
Dataset read_rows(std::span<const Path> paths, std::span<const Feature> features);

}  // namespace offramp
