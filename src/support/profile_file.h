// A device's profile: a JSON file that users copy and edit, and may write comments in.

#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>

#include "support/error.h"
#include "support/files.h"

namespace offramp {

// The library's message, without the code in brackets that starts it.
inline std::string_view plain_message(const nlohmann::json::exception& fault) {
  const std::string_view message = fault.what();
  return message.substr(message.find(' ') + 1);
}

// What `parse` makes of the file's JSON. Its errors get the file's name.
template <typename Json = nlohmann::json, typename Parse>
auto read_profile_file(const Path& file, Parse parse) {
  const std::string text = read_file(file, size_t{1} << 20);
  try {
    return parse(Json::parse(text, nullptr, true, /*ignore_comments=*/true));
  } catch (const nlohmann::json::exception& fault) {
    throw Error("{}: {:.200}", file, plain_message(fault));
  } catch (const Error& error) {
    throw Error("{}: {}", file, error.what());
  }
}

// A key's value. Without `otherwise` it must be there.
template <typename Value>
Value setting(const nlohmann::json& object, std::string_view key,
              std::optional<Value> otherwise = {}) {
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) {
    if (otherwise) return *otherwise;
    throw Error("`{}` is missing; start from a profile that `offramp devices` lists", key);
  }
  try {
    return found->get<Value>();
  } catch (const nlohmann::json::exception& fault) {
    throw Error("`{}`: {}", key, plain_message(fault));
  }
}

}  // namespace offramp
