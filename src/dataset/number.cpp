#include "dataset/number.h"

#include <arpa/inet.h>
#include <fast_float/fast_float.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <memory>
#include <string>

#include "dataset/text.h"

namespace offramp {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kMinusSign = "\u2212";  // As Nordic spreadsheets write it.

bool is_word(std::string_view cell, std::string_view word) {
  return std::ranges::equal(cell, word, {}, [](unsigned char c) { return std::tolower(c); });
}

std::optional<double> parse_decimal(std::string_view cell, char point) {
  double value = 0;
  const char* const end = std::to_address(cell.end());
  const auto [stop, error] = fast_float::from_chars_advanced(
      std::to_address(cell.begin()), end, value,
      fast_float::parse_options(fast_float::chars_format::general, point));
  if (stop != end || error == std::errc::invalid_argument) return std::nullopt;
  return value;
}

std::optional<double> parse_hex(std::string_view cell) {
  if (!cell.starts_with("0x") && !cell.starts_with("0X")) return std::nullopt;
  return parse_digits(cell.substr(2), 16);
}

// "-1,234,567.8", where `gap` is the comma.
std::optional<double> parse_grouped(std::string_view cell, std::string_view gap, char point) {
  const size_t first = cell.starts_with('-') ? 1 : 0;
  const size_t lead = cell.find_first_not_of(kDigits, first);
  if (lead == first || lead > first + 3 || cell[first] == '0') return std::nullopt;
  std::string joined(cell.substr(0, lead));
  for (cell.remove_prefix(lead); cell.starts_with(gap); cell.remove_prefix(3)) {
    cell.remove_prefix(gap.size());
    if (std::min(cell.find_first_not_of(kDigits), cell.size()) != 3) return std::nullopt;
    joined += cell.substr(0, 3);
  }
  return parse_decimal(joined.append(cell), point);
}

std::optional<double> parse_with_mark(std::string_view cell, char point) {
  if (const auto value = parse_decimal(cell, point)) return value;
  cell = trim(cell);
  if (is_missing(cell)) return NAN;
  if (is_word(cell, "true")) return 1;
  if (is_word(cell, "false")) return 0;
  if (cell.starts_with(kMinusSign)) {
    return parse_with_mark("-" + std::string(cell.substr(kMinusSign.size())), point);
  }
  if (cell.size() > 1 && cell.starts_with('+')) cell.remove_prefix(1);
  if (const auto value = parse_hex(cell)) return value;
  if (const auto value = parse_decimal(cell, point)) return value;
  for (const char* gap : {point == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F"}) {
    if (const auto value = parse_grouped(cell, gap, point)) return value;
  }
  return std::nullopt;
}

std::optional<double> parse_address(std::string_view cell) {
  in_addr address{};
  if (inet_pton(AF_INET, std::string(cell).c_str(), &address) != 1) return std::nullopt;
  return ntohl(address.s_addr);
}

}  // namespace

std::optional<uint64_t> parse_digits(std::string_view text, int base) {
  uint64_t value = 0;
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base);
  if (stop != end || error != std::errc()) return std::nullopt;
  return value;
}

bool is_missing(std::string_view cell) {
  constexpr std::string_view kWords[] = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-"};
  return std::ranges::any_of(kWords, [&](std::string_view word) { return is_word(cell, word); });
}

std::optional<double> parse_number(std::string_view cell, DecimalMark mark) {
  if (mark != DecimalMark::kUnknown) {
    return parse_with_mark(cell, mark == DecimalMark::kPoint ? '.' : ',');
  }
  const auto with_point = parse_with_mark(cell, '.');
  const auto with_comma = parse_with_mark(cell, ',');
  if (with_point && with_comma && std::islessgreater(*with_point, *with_comma)) return std::nullopt;
  return with_point ? with_point : with_comma;
}

std::optional<double> parse_field(std::string_view cell, const Field& field, DecimalMark mark) {
  cell = without_single_quotes(trim(cell));
  if (cell.empty()) return 0;
  const std::string_view first = cell.substr(0, cell.find_first_of(",;"));
  if (const auto value = parse_hex(first)) {
    // Before version 4, TShark gave ip.flags with the bits around it.
    return *value <= field.largest() ? value : std::nullopt;
  }
  if (field.id == kIpSrc || field.id == kIpDst) {
    if (const auto address = parse_address(first)) return address;
  }
  // Fields are whole, so "1,514" and "1.514" may be thousands, unless that is the decimal mark.
  for (const auto& [gap, as_mark] :
       {std::pair(",", DecimalMark::kComma), std::pair(".", DecimalMark::kPoint)}) {
    if (mark == as_mark || cell.find(gap) == std::string_view::npos) continue;
    const auto value = parse_grouped(cell, gap, '\0');
    if (!value || *value > field.largest()) continue;
    const bool may_be_list =
        as_mark == DecimalMark::kComma && field.origin != kDevice && field.origin != kFlow;
    const bool may_be_fraction = mark == DecimalMark::kUnknown && cell.ends_with("000");
    return may_be_list || may_be_fraction ? std::nullopt : value;
  }
  return parse_number(first, DecimalMark::kPoint);
}

std::optional<MacAddress> parse_mac(std::string_view text) {
  if (text.starts_with("0x")) text.remove_prefix(2);
  constexpr std::string_view kGaps = ":-. ";
  const size_t groups =
      1 + std::ranges::count_if(text, [&](char c) { return kGaps.find(c) != kGaps.npos; });
  if (6 % groups != 0) return std::nullopt;

  const size_t digits = 12 / groups;
  MacAddress address = 0;
  for (size_t i = 0; i < groups; ++i) {
    const std::string_view group = text.substr(0, text.find_first_of(kGaps));
    text.remove_prefix(std::min(group.size() + 1, text.size()));
    // Only single bytes are written without their leading zero.
    if (group.size() != digits && (digits != 2 || group.size() != 1)) return std::nullopt;
    const std::optional<uint64_t> value = parse_digits(group, 16);
    if (!value) return std::nullopt;
    address = address << (4 * digits) | *value;
  }
  return address;
}

bool is_numeric(std::string_view cell) {
  return parse_with_mark(cell, '.') || parse_with_mark(cell, ',');
}

}  // namespace offramp
