#include "scan/evidence/known_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace offramp {
namespace {

struct KnownWords {
  const char* algorithm;
  float weight;
  const char* what;
  size_t needed;
  std::vector<uint32_t> words;  // Of a 64-bit constant, its high half.
};

// clang-format off
const std::vector<KnownWords> kKnownWords = {
    {"md5", kStrong, "MD5's sines", 3,
     {0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xfffa3942,
      0x8771f681, 0x6d9d6122, 0xf4292244, 0x432aff97, 0xeb86d391}},
    {"md5", kHint, "MD5's initial state", 4, {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}},
    {"sha1", kHint + kTrace / 2, "SHA-1's initial state", 3, {0x67452301, 0xefcdab89, 0xc3d2e1f0}},
    {"sha1", kStrong, "SHA-1's round constants", 4, {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6}},
    {"sha2", kStrong, "SHA-2's round constants", 3,
     {0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0xe49b69c1, 0xefbe4786,
      0xbef9a3f7, 0xc67178f2}},
    {"sha2", kHint, "SHA-2's initial state", 3, {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a}},
    {"sha2", kFair, "SHA-224's or SHA-384's initial state", 3,
     {0xc1059ed8, 0x367cd507, 0x3070dd17, 0xf70e5939}},
    {"sha2", kFair, "SHA-512/224's or SHA-512/256's initial state", 2,
     {0x8c3d37c8, 0x73e19966, 0x22312194, 0x9f555fa3}},
    {"chacha", kHint, "the words \"expand 32-byte k\"", 3,
     {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574}},
    {"des", kStrong, "the masks of DES's key schedule", 4,
     {0x24000000, 0x02080000, 0x01200000, 0x15000000, 0x00000808, 0x00000011, 0x22000000}},
    {"crc", kHint, "a CRC's polynomial", 1,
     {0xedb88320, 0x04c11db7, 0x82f63b78, 0x1edc6f41, 0xc96c5795, 0x42f0e1eb, 0x95ac9329, 0xad93d235}},
    {"crc", kFair, "the constants that fold a CRC by carry-less products", 2,
     {0x54442bd4, 0xc6e41596, 0x751997d0, 0xccaa009e, 0x63cd6124, 0xf7011641, 0xdb710641}},
    {"hash", kHint, "FNV's offset basis", 1, {0x811c9dc5, 0xcbf29ce4}},
    {"hash", kHint, "FNV's prime", 1, {0x01000193}},
    {"hash", kFair, "MurmurHash2's multiplier", 1, {0x5bd1e995, 0xc6a4a793}},
    {"hash", kFair, "MurmurHash3's multipliers", 2,
     {0xcc9e2d51, 0x1b873593, 0xe6546b64, 0x85ebca6b, 0xc2b2ae35, 0x87c37b91, 0x4cf5ad43, 0xff51afd7,
      0xc4ceb9fe, 0x239b961b, 0xab0e9789}},
    {"hash", kFair, "xxHash's primes", 2,
     {0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f, 0x165667b1, 0x85ebca87, 0x27d4eb4f, 0x9e3779f9,
      0xc2b2ae63}},
    {"hash", kStrong, "SipHash's initial state", 3, {0x736f6d65, 0x646f7261, 0x6c796765, 0x74656462}},
    {"hash", kFair, "CityHash's multipliers", 1, {0xc3a5c85c, 0xb492b66f, 0x9ae16a3b, 0x9ddfea08}},
    {"hash", kFair, "wyhash's secret", 2,
     {0xa0761d64, 0xe7037ed1, 0x8ebc6af0, 0x2d358dcc, 0x8bb84b93, 0x4b33a62e}},
    {"hash", kTrace, "the golden ratio", 1, {0x9e3779b9, 0x9e3779b1, 0x9e370001}},
    {"ecc", kTrace, "a standard curve's parameters", 2,
     {0x6b17d1f2, 0xd898c296, 0x5ac635d8, 0x27d2604b, 0xbce6faad, 0xfc632551, 0xaa87ca22, 0x72760ab7,
      0x79be667e, 0x16f81798, 0xbaaedce6, 0xd0364141, 0x135978a3, 0x52036cee, 0x5cf5d3ed, 0x14def9de}},
    {"compression", kHint, "a compressed format's magic number", 1,
     {0x184d2204, 0xfd2fb528, 0x31415926}},

    {kNone, kStrong, "RIPEMD's round constants", 2, {0x50a28be6, 0x5c4dd124, 0x6d703ef3, 0xa953fd4e}},
    {kNone, kStrong, "Tiger's initial state", 2, {0xf096a5b4, 0xc3b2e187}},
    {kNone, kStrong, "Camellia's key constants", 2, {0xa09e667f, 0xb67ae858, 0xc6ef372f}},
    {kNone, kStrong, "SM3's round constants", 2, {0x79cc4519, 0x7a879d8a, 0x7380166f, 0x4914b2b9}},
    {kNone, kStrong, "Blowfish's digits of pi", 3, {0x243f6a88, 0x85a308d3, 0xd1310ba6, 0x98dfb5ac}},
    {kNone, kStrong, "ARIA's key constants", 2, {0x517cc1b7, 0x27220a94, 0xfe13abe8}},
    {kNone, kStrong, "the multiplier of ZIP's cipher", 1, {0x08088405, 0xd94fa8cd}},
    {kNone, kStrong, "the first keys of ZIP's cipher", 2, {0x23456789, 0x34567890}},
    {kNone, kStrong, "the Mersenne Twister's masks", 2, {0x9908b0df, 0x9d2c5680, 0xefc60000}},
};
// clang-format on

// Up to this many numbers, two 16-bit halves are unlikely to be there by chance.
constexpr size_t kFewNumbers = 300;

class WordPool {
 public:
  explicit WordPool(std::span<const uint64_t> numbers) {
    for (const uint64_t number : numbers) {
      if (number > 0xff) words_.push_back(number);
      if (number >> 32 != 0) words_.push_back(number >> 32);
    }
    std::ranges::sort(words_);
    words_.erase(std::ranges::unique(words_).begin(), words_.end());
  }

  bool empty() const { return words_.empty(); }

  bool holds(uint32_t word, bool also_split) const {
    if (has(word)) return true;
    // A mask or a small number turns into another common one when it is disguised.
    const int ones = std::popcount(word);
    if (ones < 8 || (word & 0xffff) == word >> 16 || word >> 16 == 0) return false;
    return has(-word) || has(~word) || has(__builtin_bswap32(word)) ||
           (also_split && words_.size() <= kFewNumbers && has(word >> 16) && has(word & 0xffff));
  }

 private:
  bool has(uint32_t word) const { return std::ranges::binary_search(words_, word); }

  std::vector<uint32_t> words_;
};

}  // namespace

void find_known_words(std::span<const uint64_t> numbers, Clues& clues) {
  const WordPool pool(numbers);
  if (pool.empty()) return;
  for (const KnownWords& known : kKnownWords) {
    std::vector<uint32_t> present;
    std::ranges::copy_if(known.words, std::back_inserter(present),
                         [&](uint32_t word) { return pool.holds(word, known.needed > 1); });
    if (present.size() < known.needed) continue;
    clues.push_back({known.algorithm, known.weight,
                     fmt::format("uses {} ({:#010x}{})", known.what, present.front(),
                                 present.size() > 1 ? ", ..." : ""),
                     true});
  }
}

}  // namespace offramp
