#pragma once

#include <bit>
#include <cstddef>
#include <string_view>

namespace offramp {

// Writes UTF-16 as UTF-8, up to any character that is damaged or cut short, and returns how many of
// the bytes that took. `out` moves on by at most three bytes for every two. The C library's iconv
// is not used, since a static program cannot rely on loading its modules.
size_t decode_utf16(std::string_view bytes, std::endian order, char*& out);

}  // namespace offramp
