#include "scan/prove/reference/crc.h"

#include "scan/prove/machine/bytes.h"

namespace offramp::proof {

uint64_t Crc::advance(uint64_t state, uint8_t byte) const {
  for (unsigned i = 0; i < 8; ++i) {
    const uint64_t feedback = (state >> (width - 1) ^ byte >> (refin ? i : 7 - i)) & 1;
    state = state << 1 ^ (poly & -feedback);
  }
  return state & mask();
}

uint64_t Crc::finish(uint64_t state) const {
  return (refout ? static_cast<uint64_t>(reversed(state, width)) : state) ^ xorout;
}

uint64_t Crc::operator()(std::span<const uint8_t> data) const {
  uint64_t state = init;
  for (const uint8_t byte : data) state = advance(state, byte);
  return finish(state);
}

Bytes crc_table(const Crc& crc, size_t size, size_t rows) {
  std::vector<uint64_t> states(256);
  Bytes table;
  for (size_t entry = 0; entry < 256 * rows; ++entry) {
    uint64_t& state = states[entry % 256];
    state = crc.advance(state, entry < 256 ? entry : 0);
    table = joined(std::move(table), to_bytes(crc.finish(state), size));
  }
  return table;
}

uint64_t CrcFunction::arrange(uint64_t value) const {
  return swapped ? reversed(value, crc.width, 8) : value;
}

uint64_t CrcFunction::start(uint64_t seed) const {
  if (!seeded) return crc.init;
  seed = arrange(seed) & crc.mask();
  return crc.init ^ (seed_reflected ? reversed(seed, crc.width) : seed);
}

uint64_t CrcFunction::operator()(std::span<const uint8_t> data, uint64_t seed) const {
  Crc started = crc;
  started.init = start(seed);
  return arrange(started(data));
}

const NamedCrc* find_in_catalogue(const Crc& crc) {
  // With one polynomial, two CRCs that agree on no byte and on one byte agree on everything.
  const Bytes one_byte = {0};
  for (const NamedCrc& entry : crc_catalogue()) {
    const Crc& known = entry.crc;
    if (known.width == crc.width && known.poly == crc.poly && known.refin == crc.refin &&
        known.refout == crc.refout && known({}) == crc({}) && known(one_byte) == crc(one_byte)) {
      return &entry;
    }
  }
  return nullptr;
}

}  // namespace offramp::proof
