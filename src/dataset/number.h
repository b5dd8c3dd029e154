// Numbers and addresses as spreadsheets, pandas and TShark write them.

#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "packet/fields.h"
#include "packet/packet.h"

namespace offramp {

// What stands before a fraction. The other of the two marks may then group thousands.
enum class DecimalMark { kUnknown, kPoint, kComma };

// Decimal, with an exponent or with thousands grouped; hex; true or false; infinity; or NaN for an
// empty cell and the usual words for one. Nothing if it is no number, or, as "1,234" with an
// unknown mark, might be two.
std::optional<double> parse_number(std::string_view cell, DecimalMark mark);

// A header field's value. TShark leaves an absent field empty, which is 0, and lists a repeated one
// with commas or semicolons, of which the first is the outer header's.
std::optional<double> parse_field(std::string_view cell, const Field& field, DecimalMark mark);

// Whether it is a number under either mark, or missing.
bool is_numeric(std::string_view cell);

bool is_missing(std::string_view cell);

// Takes aa:bb:cc:0d:0e:0f, AA-BB-CC-0D-0E-0F, aabb.cc0d.0e0f, aabbcc0d0e0f, aa:bb:cc:d:e:f and the
// like.
std::optional<MacAddress> parse_mac(std::string_view text);

// Nothing unless the text is digits alone.
std::optional<uint64_t> parse_digits(std::string_view text, int base);

// The value of one to eight digits, found without a loop. It reads eight bytes whatever the length.
inline std::optional<uint32_t> parse_short_integer(std::string_view cell) {
  if (cell.size() - 1 >= 8) return std::nullopt;
  uint64_t digits = 0;
  std::memcpy(&digits, cell.data(), sizeof digits);
  digits = (digits ^ 0x3030303030303030) << (64 - 8 * cell.size());
  if (((digits | (digits + 0x7676767676767676)) & 0x8080808080808080) != 0) return std::nullopt;
  // Each step joins neighbours: into numbers of two digits, of four, and of eight.
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<uint32_t>(digits * 10000 + (digits >> 32));
}

}  // namespace offramp
