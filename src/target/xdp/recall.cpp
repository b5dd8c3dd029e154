#include "target/xdp/recall.h"

namespace offramp {
namespace {

using enum Alu;
using enum Register;

// A slot is a key with its class in the low bits. It starts as zero, which no key is.
constexpr int kClassBits = 16;
constexpr int kSlotBits = 11;
constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;  // Spreads neighbouring keys evenly.

// r1 = the workspace, moved on to the slot of the key in r3.
void point_to_slot(Assembler& assembler) {
  assembler.set(k1, kGoldenRatio);
  assembler.compute(kMultiply, k1, k3);
  assembler.compute(kShiftRight, k1, 64 - kSlotBits);
  assembler.compute(kShiftLeft, k1, 3);
  assembler.compute(kAdd, k1, kWorkspace.base);
}

}  // namespace

void recall_or(const std::function<void()>& work_out, Assembler& assembler, Numbers& numbers) {
  const Address key = numbers.reserve(sizeof(uint64_t));
  const Address slot{k1, numbers.reserve(sizeof(uint64_t) << kSlotBits).offset};
  assembler.compute(kAdd, k3, 1);
  assembler.compute(kShiftLeft, k3, kClassBits);
  point_to_slot(assembler);
  assembler.load(k0, slot);
  assembler.compute(kXor, k0, k3);

  assembler.skip_if_at_most(k0, (1 << kClassBits) - 1, [&] {
    assembler.store(key, k3);
    work_out();
    assembler.load(k3, key);
    point_to_slot(assembler);
    assembler.compute(kOr, k3, k0);
    assembler.store(slot, k3);
  });
}

}  // namespace offramp
