// Deflate, from zlib.

#pragma once

#include <array>
#include <string_view>

#include "scan/prove/machine/code.h"

namespace offramp::proof {

struct Framing {
  std::string_view name;
  int window_bits = 0;  // As zlib takes them.
};

constexpr std::array<Framing, 3> kFramings = {{{"raw", -15}, {"zlib", 15}, {"gzip", 31}}};

Bytes deflate(const Bytes& data, Framing framing);

// Whether `packed` begins with a whole stream that holds `data`.
bool inflates_to(const Bytes& packed, const Bytes& data, Framing framing);

}  // namespace offramp::proof
