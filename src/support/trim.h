#pragma once

#include <ranges>
#include <string_view>

namespace offramp {

constexpr std::string_view kNoBreakSpace = "\u00A0";

// Without the spaces, no-break spaces, byte-order marks and control characters around it.
std::string_view trim(std::string_view text);

// The items of a list such as "a, b,c", each trimmed. An empty text has none.
inline auto items_of(std::string_view list) {
  return list | std::views::split(',') |
         std::views::transform([](auto item) { return trim({item.begin(), item.end()}); });
}

}  // namespace offramp
