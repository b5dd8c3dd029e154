// Names as people type them.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "support/trim.h"

namespace offramp {

// Trimmed, and with accents joined to their letters, so that what looks alike is equal. Nothing if
// the text is not UTF-8.
std::optional<std::string> tidy(std::string_view text);

// Weka puts them around a name with a space in it, and TShark may around every value.
std::string_view without_single_quotes(std::string_view text);

// What the spellings of one name share: "Flow Duration" and "flow_duration" have the same key.
std::string name_key(std::string_view name);

// The start of a text, in quotes and on one line, for a message.
std::string excerpt(std::string_view text);

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

// A map that is searched by a view, with no copy.
template <typename Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

}  // namespace offramp
