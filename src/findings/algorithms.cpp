#include "findings/algorithms.h"

#include <algorithm>
#include <array>

namespace offramp {
namespace {

using enum Family;

// In rising precedence.
constexpr auto kAlgorithms = std::to_array<Algorithm>({
    {"hash", "Non-cryptographic hash", kValue},
    {"crc", "CRC", kValue},
    {"checksum", "Internet checksum", kValue},
    {"lpm", "Longest-prefix match", kLookup},
    {"ternary", "Ternary match", kLookup},
    {"md5", "MD5", kDigest},
    {"sha1", "SHA-1", kDigest},
    {"sha2", "SHA-2", kDigest},
    {"des", "DES and 3DES", kCipher},
    {"aes", "AES", kCipher},
    {"chacha", "ChaCha", kCipher},
    {"hmac", "HMAC", kMac},
    {"rsa", "Modular exponentiation", kPublicKey},
    {"ecc", "Elliptic curves", kPublicKey},
    {"regex", "Regular expressions", kText},
    {"compression", "Compression", kText},
});

}  // namespace

std::span<const Algorithm> known_algorithms() { return kAlgorithms; }

size_t precedence_of(std::string_view algorithm) {
  return std::ranges::find(kAlgorithms, algorithm, &Algorithm::name) - kAlgorithms.begin();
}

Family family_of(std::string_view algorithm) {
  const size_t place = precedence_of(algorithm);
  return place < kAlgorithms.size() ? kAlgorithms[place].family : kOther;
}

std::string_view title_of(std::string_view algorithm) {
  const size_t place = precedence_of(algorithm);
  return place < kAlgorithms.size() ? kAlgorithms[place].title : algorithm;
}

}  // namespace offramp
