// Strings of bytes, and the forms in which functions take them.

#pragma once

#include "scan/prove/machine/code.h"

namespace offramp::proof {

// DES's keys and blocks come in more forms than the standard's.
enum class Spelling {
  kPlain,
  kMirrored,  // The bits of each byte are in reverse order, as in VNC's keys.
  kPacked,    // The lowest bit of each byte is left out, as in NTLM's keys.
  kBits,      // Each bit has a byte to itself.
};

Bytes spell(const Bytes& plain, Spelling spelling);
Bytes unspell(const Bytes& spelt, Spelling spelling);

// The bytes of each whole word in reverse order.
Bytes swap_words(Bytes bytes, size_t word);
Bytes random_bytes(size_t size, uint64_t salt);
Bytes slice(const Bytes& bytes, size_t offset, size_t size);
// Both are little-endian.
Bytes to_bytes(uint64_t number, size_t size);
uint64_t to_number(const Bytes& bytes);

Bytes joined(Bytes first, const Bytes& second);

}  // namespace offramp::proof
