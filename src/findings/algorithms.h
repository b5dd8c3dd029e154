// The classes that the shipped scanner knows. A user's model may add more.

#pragma once

#include <span>
#include <string_view>

namespace offramp {

enum class Family {
  kValue,  // Returns a number made from a buffer.
  kLookup,
  kCipher,
  kDigest,
  kMac,
  kPublicKey,
  kText,  // Large algorithms over streams of bytes.
  kOther,
};

struct Algorithm {
  std::string_view name;
  std::string_view title;
  Family family;
};

std::span<const Algorithm> known_algorithms();

Family family_of(std::string_view algorithm);

// A CRC, a hash or a look-up is whole in one function, and a file may have several.
inline bool stands_alone(Family family) {
  return family == Family::kValue || family == Family::kLookup;
}

// A class that offramp does not know is its own title.
std::string_view title_of(std::string_view algorithm);

// Where a function calls two algorithms, the one of higher precedence is built on the other: a
// signature on a digest, or a compressed stream on a CRC.
size_t precedence_of(std::string_view algorithm);

}  // namespace offramp
