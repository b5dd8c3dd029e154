#include "report/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace offramp {

std::vector<bool> numeric_columns(const Cells& rows) {
  std::vector<bool> numeric;
  for (const auto& row : rows) {
    numeric.resize(std::max(numeric.size(), row.size()), true);
    for (size_t i = 0; i < row.size() && &row != &rows.front(); ++i) {
      if (row[i].find_first_not_of("0123456789.,-%/ ") != std::string::npos) numeric[i] = false;
    }
  }
  return numeric;
}

std::string text_table(const Cells& rows) {
  const std::vector<bool> numeric = numeric_columns(rows);
  std::vector<size_t> widths(numeric.size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const auto starts_letter = [](char byte) { return (byte & 0xc0) != 0x80; };
      widths[i] = std::max<size_t>(widths[i], std::ranges::count_if(row[i], starts_letter));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line += fmt::format(fmt::runtime(numeric[i] ? "{:>{}}  " : "{:<{}}  "), row[i], widths[i]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string with_commas(uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string json_text(const nlohmann::ordered_json& value) {
  return value.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace offramp
