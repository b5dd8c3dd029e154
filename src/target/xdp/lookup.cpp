#include "target/xdp/lookup.h"

#include <bit>
#include <utility>

namespace offramp {
namespace {

using enum Alu;
using enum Register;

void read_bits(Assembler& assembler, Register target, const FieldBits& part) {
  const size_t bytes = std::bit_ceil((part.field->bits + 7U) / 8);
  assembler.load(target, kWorkspace + part.field->id * sizeof(uint32_t), bytes);
  if (part.low > 0) assembler.compute(kShiftRight, target, part.low);
  if (part.low + part.bits < part.field->bits)
    assembler.compute(kAnd, target, (1 << part.bits) - 1);
}

}  // namespace

void look_up(Assembler& assembler, Register target, Trie trie, std::span<const uint32_t> answers) {
  for (uint32_t& cell : trie.levels.back().cells) cell = answers[cell];
  bool begun = false;
  for (const Trie::Level& level : trie.levels) {
    for (const FieldBits& part : level.digit) {
      read_bits(assembler, begun ? k1 : target, part);
      if (!std::exchange(begun, true)) continue;
      assembler.compute(kShiftLeft, target, part.bits);
      assembler.compute(kOr, target, k1);
    }
    assembler.translate(target, k1, level.cells);
  }
}

}  // namespace offramp
