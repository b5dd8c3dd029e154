#include "formats/boosting.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "formats/forest_builder.h"
#include "formats/limits.h"

namespace offramp {

std::vector<double> parse_numbers(std::string_view text, std::string_view what) {
  const auto parts = [](char c) { return c == ' ' || c == ',' || c == '[' || c == ']'; };
  std::vector<double> numbers;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); (next = std::find_if_not(next, end, parts)) != end;) {
    check_limit(numbers.size() + 1, kMaxModelNumbers, "numbers in one list");
    const std::from_chars_result result = std::from_chars(next, end, numbers.emplace_back());
    next = result.ptr;
    if (result.ec != std::errc() || (next != end && !parts(*next))) {
      throw Error("it is damaged: number {} of {} is not a number", numbers.size(), what);
    }
  }
  return numbers;
}

double parse_number(std::string_view text, std::string_view what) {
  const std::vector<double> numbers = parse_numbers(text, what);
  if (numbers.size() != 1) throw Error("it is damaged: {} is not one number", what);
  return numbers[0];
}

std::vector<std::string> numbered_labels(size_t classes) {
  std::vector<std::string> labels;
  while (labels.size() < classes) labels.push_back(std::to_string(labels.size()));
  return labels;
}

std::vector<Feature> features_named(const std::vector<std::string>& names, size_t count,
                                    std::string_view made_up_prefix) {
  if (!names.empty() && names.size() != count) {
    throw Error("it is damaged: it has {} features, but names {}", count, names.size());
  }
  std::vector<Feature> features(count);
  bool made_up = true;
  for (size_t i = 0; i < names.size(); ++i) {
    features[i].name = names[i];
    // A data frame made from an array numbers its columns too.
    made_up &= names[i] == fmt::format("{}{}", made_up_prefix, i) || names[i] == std::to_string(i);
  }
  return made_up ? std::vector<Feature>(count) : features;
}

Test test_of_values(const Test& test, const std::vector<double>& value_of_code) {
  std::vector<double> exceptions;
  std::vector<double> candidates;
  for (size_t code = 0; code < value_of_code.size(); ++code) {
    const double value = value_of_code[code];
    if (test.goes_left(code) == test.missing_left || std::isnan(value)) continue;
    exceptions.push_back(value);
    candidates.insert(candidates.end(), {just_below(value), value});
  }
  std::ranges::sort(exceptions);
  return test_of(test.feature, std::move(candidates), [&](double x) {
    return test.missing_left != (!std::isnan(x) && std::ranges::binary_search(exceptions, x));
  });
}

}  // namespace offramp
