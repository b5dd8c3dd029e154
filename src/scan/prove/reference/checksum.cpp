#include "scan/prove/reference/checksum.h"

namespace offramp::proof {
namespace {

uint64_t fold(Word sum) { return sum == 0 ? 0 : (sum - 1) % kChecksumModulus + 1; }

}  // namespace

uint64_t ChecksumFunction::normalise(uint64_t result) const {
  if (form == kPartial) return fold(result);
  return form == kComplemented ? result & 0xffff : result;
}

uint64_t ChecksumFunction::operator()(std::span<const uint8_t> data, uint64_t seed) const {
  Word sum = Word{seed} * seed_weight;
  for (size_t i = 0; i < data.size(); ++i) sum += data[i] * weight(i);
  return form == kComplemented ? fold(sum) ^ 0xffff : fold(sum);
}

}  // namespace offramp::proof
