#include "scan/prove/machine/bytes.h"

#include <algorithm>
#include <cstring>

namespace offramp::proof {
namespace {

// The same bits, `to` in a byte where there were `from`. Seven lie at the top of their byte, and
// one at the bottom.
Bytes regroup_bits(const Bytes& bytes, size_t from, size_t to) {
  const auto shift = [](size_t bit, size_t group) { return group == 1 ? 0 : 7 - bit % group; };
  Bytes regrouped(bytes.size() * from / to);
  for (size_t bit = 0; bit < regrouped.size() * to; ++bit)
    regrouped[bit / to] |= (bytes[bit / from] >> shift(bit, from) & 1) << shift(bit, to);
  return regrouped;
}

}  // namespace

Bytes spell(const Bytes& plain, Spelling spelling) {
  if (spelling == Spelling::kPacked) return regroup_bits(plain, 7, 8);
  if (spelling == Spelling::kBits) return regroup_bits(plain, 8, 1);
  Bytes spelt = plain;
  if (spelling == Spelling::kMirrored) {
    for (uint8_t& byte : spelt) byte = reversed(byte, 8);
  }
  return spelt;
}

Bytes unspell(const Bytes& spelt, Spelling spelling) {
  if (spelling == Spelling::kPacked) return regroup_bits(spelt, 8, 7);
  return spelling == Spelling::kBits ? regroup_bits(spelt, 1, 8) : spell(spelt, spelling);
}

Bytes swap_words(Bytes bytes, size_t word) {
  for (size_t at = 0; word > 1 && at + word <= bytes.size(); at += word) {
    std::reverse(bytes.begin() + at, bytes.begin() + at + word);
  }
  return bytes;
}

Bytes random_bytes(size_t size, uint64_t salt) {
  // SplitMix64, which unlike the standard engines costs nothing to seed.
  Bytes bytes(size);
  uint64_t state = salt * 0xd1342543de82ef95;
  for (size_t at = 0; at < size; at += 8) {
    uint64_t mixed = state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    mixed ^= mixed >> 31;
    std::memcpy(&bytes[at], &mixed, std::min<size_t>(8, size - at));
  }
  return bytes;
}

Bytes slice(const Bytes& bytes, size_t offset, size_t size) {
  offset = std::min(offset, bytes.size());
  return {bytes.begin() + offset, bytes.begin() + std::min(offset + size, bytes.size())};
}

Bytes to_bytes(uint64_t number, size_t size) {
  Bytes bytes(size);
  for (size_t i = 0; i < std::min<size_t>(size, 8); ++i) bytes[i] = number >> 8 * i;
  return bytes;
}

uint64_t to_number(const Bytes& bytes) {
  uint64_t number = 0;
  for (size_t i = 0; i < std::min<size_t>(bytes.size(), 8); ++i) {
    number |= uint64_t{bytes[i]} << 8 * i;
  }
  return number;
}

Bytes joined(Bytes first, const Bytes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace offramp::proof
