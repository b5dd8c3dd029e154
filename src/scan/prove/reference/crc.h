// CRCs in the Rocksoft model, computed a bit at a time as they are defined.

#pragma once

#include <span>
#include <string_view>

#include "scan/prove/machine/code.h"

namespace offramp::proof {

struct Crc {
  unsigned width = 0;
  uint64_t poly = 0;
  uint64_t init = 0;
  bool refin = false;
  bool refout = false;
  uint64_t xorout = 0;

  uint64_t mask() const { return ones(width); }
  // The register after one more byte.
  uint64_t advance(uint64_t state, uint8_t byte) const;
  uint64_t finish(uint64_t state) const;
  uint64_t operator()(std::span<const uint8_t> data) const;

  bool operator==(const Crc&) const = default;
};

// The table of a bytewise CRC, with entries of `size` bytes. Each further row of 256 is for one
// more zero byte, as slicing needs.
Bytes crc_table(const Crc& crc, size_t size, size_t rows);

// A CRC as a function offers it.
struct CrcFunction {
  Crc crc;
  bool seeded = false;          // It takes a running value, which is XORed into `init`,
  bool seed_reflected = false;  // perhaps with its bits in reverse order.
  bool swapped = false;         // The bytes of its result and running value are in reverse order.

  uint64_t start(uint64_t seed) const;
  // Swaps a value's bytes if the function does.
  uint64_t arrange(uint64_t value) const;
  // The bits of the function's result that hold the CRC.
  uint64_t mask() const { return arrange(crc.mask()); }
  uint64_t operator()(std::span<const uint8_t> data, uint64_t seed) const;
};

struct NamedCrc {
  std::string_view name;
  Crc crc;
  uint64_t check = 0;  // The CRC of "123456789".
};

std::span<const NamedCrc> crc_catalogue();

// The entry that gives the same answers, perhaps with another `init` and `xorout`; or null.
const NamedCrc* find_in_catalogue(const Crc& crc);

}  // namespace offramp::proof
