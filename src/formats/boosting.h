// What XGBoost's and LightGBM's files have in common.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/model.h"

namespace offramp {

// The numbers in a text, parted by spaces or commas, perhaps in brackets.
std::vector<double> parse_numbers(std::string_view text, std::string_view what);
double parse_number(std::string_view text, std::string_view what);

// "0", "1" and so on: these files do not keep the labels that they were trained on.
std::vector<std::string> numbered_labels(size_t classes);

// Names that the library made up, by numbering a prefix, say nothing about the features.
std::vector<Feature> features_named(const std::vector<std::string>& names, size_t count,
                                    std::string_view made_up_prefix);

// Trees that were trained on a data frame split on the codes of its categories, not their values.
// Gives the test of the values that answers as this test of their codes. Any other value counts as
// missing.
Test test_of_values(const Test& test, const std::vector<double>& value_of_code);

}  // namespace offramp
