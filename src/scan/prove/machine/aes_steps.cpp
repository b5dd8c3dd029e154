#include "scan/prove/machine/aes_steps.h"

#include <array>

namespace offramp::proof {
namespace {

using Box = std::array<uint8_t, 256>;
using Block = std::array<uint8_t, 16>;

// The inverse in GF(256), which 3 generates, followed by an affine map. Then that box undone.
constexpr std::array<Box, 2> kBoxes = [] {
  Box powers{1};
  for (size_t i = 1; i < 256; ++i) powers[i] = powers[i - 1] ^ times_two(powers[i - 1]);
  std::array<Box, 2> boxes{};
  boxes[0].fill(0x63);
  for (size_t i = 0; i < 255; ++i) {
    for (int turn = 0; turn < 5; ++turn) boxes[0][powers[i]] ^= std::rotl(powers[255 - i], turn);
  }
  for (size_t i = 0; i < 256; ++i) boxes[1][boxes[0][i]] = i;
  return boxes;
}();

Block mix_columns(const Block& state) {
  Block mixed;
  for (size_t i = 0; i < mixed.size(); ++i) {
    const auto below = [&](size_t rows) { return state[i / 4 * 4 + (i + rows) % 4]; };
    mixed[i] = times_two(below(0) ^ below(1)) ^ below(1) ^ below(2) ^ below(3);
  }
  return mixed;
}

}  // namespace

Word aes_steps(Word state, unsigned steps) {
  const bool inverse = (steps & kInverse) != 0;
  // Taken four times, ShiftRows and MixColumns each change nothing.
  const size_t turns = inverse ? 3 : 1;
  const auto before = std::bit_cast<Block>(state);
  Block after;
  for (size_t i = 0; i < after.size(); ++i) {
    after[i] = before[steps & kShiftRows ? (i + 4 * turns * (i % 4)) % 16 : i];
    if (steps & kSubBytes) after[i] = kBoxes[inverse][after[i]];
  }
  for (size_t turn = 0; steps & kMixColumns && turn < turns; ++turn) after = mix_columns(after);
  return std::bit_cast<Word>(after);
}

}  // namespace offramp::proof
