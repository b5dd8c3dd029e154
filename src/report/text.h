#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace offramp {

using Cells = std::vector<std::vector<std::string>>;

// Which columns hold only numbers below the first row.
std::vector<bool> numeric_columns(const Cells& rows);

// Lines of aligned columns. Columns of numbers are set to the right; the first row is the heading.
std::string text_table(const Cells& rows);

// 1234567 as "1,234,567".
std::string with_commas(uint64_t number);

// Indented JSON and a newline. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const nlohmann::ordered_json& value);

}  // namespace offramp
