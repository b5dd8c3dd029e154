// MD5, SHA-1, SHA-2, HMAC and SipHash, from OpenSSL.

#pragma once

#include <span>
#include <string_view>

#include "scan/prove/machine/code.h"

namespace offramp::proof {

struct Digest {
  std::string_view name;
  std::string_view algorithm;  // Its class.
  size_t size = 0;
  size_t block = 0;
  size_t word = 0;

  // A state is words in the machine's byte order.
  Bytes first_state;
  Bytes (*compress)(const Bytes& state, const Bytes& block) = nullptr;

  Bytes operator()(const Bytes& data) const;
  Bytes hmac(const Bytes& key, const Bytes& data) const;
};

// Of those that share a compression function, the longest is first.
std::span<const Digest> known_digests();

// SipHash-2-4 with a key of 16 bytes.
Bytes siphash(const Bytes& key, const Bytes& data);

}  // namespace offramp::proof
