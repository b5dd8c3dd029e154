// Row 16 j + i of a block is bit j of word i of a plane. In that order a port is a transposition of
// bits within each lane, which needs only shifts and masks, at any vector width.

#include <algorithm>
#include <span>

#include "circuit/block.h"
#include "circuit/circuit.h"
#include "circuit/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "circuit/simulation.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace offramp::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kWords = kBlockRows / 32;
constexpr hn::CappedTag<uint32_t, kWords> kTag;
constexpr size_t kLanes = hn::MaxLanes(kTag);
using Vector = hn::Vec<decltype(kTag)>;

HWY_INLINE void run_gate(const Gate& gate, Plane* planes) {
  const auto at = [bytes = reinterpret_cast<char*>(planes)](size_t offset) {
    return reinterpret_cast<uint32_t*>(bytes + offset);
  };
  uint32_t* const result = at(gate.result);
  const uint32_t* const when = at(gate.when);
  const uint32_t* const then = at(gate.then);
  const uint32_t* const otherwise = at(gate.otherwise);
#pragma GCC unroll 4
  for (size_t i = 0; i < kWords; i += kLanes) {
    const Vector usual = hn::Load(kTag, otherwise + i);
    const Vector change = hn::Xor(hn::Load(kTag, then + i), usual);
    hn::Store(hn::Xor(usual, hn::And(hn::Load(kTag, when + i), change)), kTag, result + i);
  }
}

// Prefetches the start of `wanted` on the way, and drops that from it.
void run_gates(std::span<const Gate> gates, Plane* planes,
               std::span<std::span<const std::byte>>& wanted) {
  constexpr size_t kGroup = 4;
  const auto run_group = [&]() HWY_ATTR __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (size_t i = 0; i < kGroup; ++i) run_gate(gates[i], planes);
    gates = gates.subspan(kGroup);
  };
  while (!wanted.empty() && gates.size() >= kGroup) {
    std::span<const std::byte> lines = wanted.front();
    for (; !lines.empty() && gates.size() >= kGroup; lines = lines.subspan(kCacheLine)) {
      __builtin_prefetch(lines.data(), 0, 2);
      run_group();
    }
    wanted.front() = lines;
    if (lines.empty()) wanted = wanted.subspan(1);
  }
  while (gates.size() >= kGroup) run_group();
  for (const Gate& gate : gates) run_gate(gate, planes);
}

// Transposes each square of kBits x kBits, by swapping its off-diagonal quarters, then theirs.
template <int kBits, int kHalf = kBits / 2>
HWY_INLINE void transpose(Vector (&rows)[kBits]) {
  const Vector low_halves = hn::Set(kTag, ~uint32_t{0} / ((uint32_t{1} << kHalf) + 1));
#pragma GCC unroll 32
  for (int i = 0; i < kBits; ++i) {
    if ((i & kHalf) != 0) continue;
    const Vector change =
        hn::And(hn::Xor(hn::ShiftRight<kHalf>(rows[i]), rows[i | kHalf]), low_halves);
    rows[i | kHalf] = hn::Xor(rows[i | kHalf], change);
    rows[i] = hn::Xor(rows[i], hn::ShiftLeft<kHalf>(change));
  }
  if constexpr (kHalf > 1) transpose<kBits, kHalf / 2>(rows);
}

template <int kBits>
void slice_up_to(const uint32_t* numbers, std::span<const Wire> word, Plane* planes) {
  const Vector largest = hn::Set(kTag, (uint64_t{1} << word.size()) - 1);
  for (size_t i = 0; i < kWords; i += kLanes) {
    Vector rows[kBits];
#pragma GCC unroll 32
    for (int j = 31; j >= 0; --j) {
      const Vector number = hn::Min(hn::LoadU(kTag, numbers + j * kWords + i), largest);
      Vector& row = rows[j % kBits];
      row = j + kBits >= 32 ? number : hn::Or(hn::ShiftLeft<kBits % 32>(row), number);
    }
    transpose(rows);
#pragma GCC unroll 32
    for (size_t bit = 0; bit < kBits; ++bit) {
      if (bit < word.size()) hn::Store(rows[bit], kTag, planes[word[bit]].words + i);
    }
  }
}

template <int kBits>
void unslice_up_to(const Plane* planes, std::span<const Wire> word, uint32_t* numbers) {
  const Vector largest = hn::Set(kTag, (uint64_t{1} << kBits) - 1);
  for (size_t i = 0; i < kWords; i += kLanes) {
    Vector rows[kBits];
#pragma GCC unroll 32
    for (size_t bit = 0; bit < kBits; ++bit) {
      rows[bit] = hn::Load(kTag, planes[bit < word.size() ? word[bit] : kFalse].words + i);
    }
    transpose(rows);
#pragma GCC unroll 32
    for (int j = 0; j < 32; ++j) {
      Vector& row = rows[j % kBits];
      hn::StoreU(hn::And(row, largest), kTag, numbers + j * kWords + i);
      row = hn::ShiftRight<kBits % 32>(row);
    }
  }
}

void slice(const uint32_t* numbers, std::span<const Wire> word, Plane* planes) {
  if (word.size() <= 8) return slice_up_to<8>(numbers, word, planes);
  if (word.size() <= 16) return slice_up_to<16>(numbers, word, planes);
  slice_up_to<32>(numbers, word, planes);
}

void unslice(const Plane* planes, std::span<const Wire> word, uint32_t* numbers) {
  if (word.size() <= 8) return unslice_up_to<8>(planes, word, numbers);
  if (word.size() <= 16) return unslice_up_to<16>(planes, word, numbers);
  unslice_up_to<32>(planes, word, numbers);
}

}  // namespace
}  // namespace offramp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace offramp {

struct Simulation::Room {
  std::vector<Plane> planes;
  std::vector<std::span<const std::byte>> wanted;
};

Simulation::Simulation(const Circuit& circuit) : circuit_(circuit) {
  thread_local Room room;
  room_ = &room;
  room.wanted.clear();
  if (room.planes.size() >= circuit.wire_count) return;
  room.planes.resize(circuit.wire_count);
  std::ranges::fill(room.planes[kTrue].words, ~uint32_t{0});
}

void Simulation::prefetch(std::span<const std::byte> bytes) {
  room_->wanted.push_back(bytes.first(bytes.size() / kCacheLine * kCacheLine));
}

const Port& Simulation::run_to_next_port() {
  const Port& port = circuit_.ports[next_port_++];
  const auto gates = std::span(circuit_.gates).first(port.gates_before).subspan(next_gate_);
  auto wanted = std::span(room_->wanted).subspan(next_wanted_);
  OFFRAMP_KERNEL(run_gates)(gates, room_->planes.data(), wanted);
  next_gate_ = port.gates_before;
  next_wanted_ = room_->wanted.size() - wanted.size();
  return port;
}

void Simulation::put(const uint32_t* numbers) {
  OFFRAMP_KERNEL(slice)(numbers, run_to_next_port().word, room_->planes.data());
}

void Simulation::get(uint32_t* numbers) {
  OFFRAMP_KERNEL(unslice)(room_->planes.data(), run_to_next_port().word, numbers);
}

}  // namespace offramp
#endif
