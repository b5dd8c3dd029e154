#include "dataset/utf16.h"

#include <utf8proc.h>

#include <cstdint>

namespace offramp {

size_t decode_utf16(std::string_view bytes, std::endian order, char*& out) {
  const auto unit_at = [&](size_t at) {
    const auto first = static_cast<uint8_t>(bytes[at]);
    const auto second = static_cast<uint8_t>(bytes[at + 1]);
    return order == std::endian::big ? first << 8 | second : second << 8 | first;
  };
  // A character beyond 16 bits is a pair of units, each with a tag above ten of its bits.
  const auto has_tag = [&](size_t at, int tag) {
    return at + 2 <= bytes.size() && (unit_at(at) & 0xFC00) == tag;
  };
  size_t at = 0;
  while (at + 2 <= bytes.size()) {
    const bool is_pair = has_tag(at, 0xD800) && has_tag(at + 2, 0xDC00);
    const int32_t character =
        is_pair ? 0x10000 + ((unit_at(at) & 0x3FF) << 10 | (unit_at(at + 2) & 0x3FF)) : unit_at(at);
    if (!utf8proc_codepoint_valid(character)) break;
    out += utf8proc_encode_char(character, reinterpret_cast<utf8proc_uint8_t*>(out));
    at += is_pair ? 4 : 2;
  }
  return at;
}

}  // namespace offramp
