// JSON and UBJSON as models hold them: mostly long lists of numbers, which are kept flat.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace offramp {

struct Json {
  std::string key;   // Its name in the object that holds it.
  std::string text;  // A string's value.
  // A number, or the numbers in a list. False is 0, true is 1 and null is NaN.
  std::vector<double> numbers;
  std::vector<Json> items;  // An object's members, or the other things in a list.

  // The member of that name. `at` refuses an object without it, where `get` gives an empty value.
  const Json* find(std::string_view name) const;
  const Json& at(std::string_view name) const;
  const Json& get(std::string_view name) const;

  // The strings in a list.
  std::vector<std::string> texts() const;
};

// It also takes the NaN and Infinity that XGBoost and Python write.
Json parse_json(std::string_view text);
Json parse_ubjson(std::string_view bytes);

std::string json_list(std::span<const std::string> texts);

}  // namespace offramp
