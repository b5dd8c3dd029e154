#include "dataset/text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <utility>

namespace offramp {
namespace {

std::optional<std::string> normalise(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &result, static_cast<utf8proc_option_t>(options | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, decltype(&std::free)> owner(result, std::free);
  if (size < 0) return std::nullopt;
  return std::string(result, result + size);
}

}  // namespace

std::optional<std::string> tidy(std::string_view text) { return normalise(trim(text), 0); }

std::string_view without_single_quotes(std::string_view text) {
  const bool quoted = text.size() > 2 && text.starts_with('\'') && text.ends_with('\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

std::string name_key(std::string_view name) {
  const int loosely = UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
  std::string key;
  bool gap = false;
  for (const unsigned char c : normalise(name, loosely).value_or(std::string(name))) {
    if (c < 128 && std::isalnum(c) == 0) {
      gap = !key.empty();
      continue;
    }
    if (std::exchange(gap, false)) key += '_';
    key += static_cast<char>(c);
  }
  return key;
}

std::string excerpt(std::string_view text) {
  constexpr size_t kLongest = 40;
  size_t end = std::min(text.size(), kLongest);
  const auto is_inside_letter = [&] { return end < text.size() && (text[end] & 0xC0) == 0x80; };
  while (end > 0 && is_inside_letter()) --end;
  return fmt::format("{:?}{}", text.substr(0, end), end < text.size() ? "..." : "");
}

}  // namespace offramp
