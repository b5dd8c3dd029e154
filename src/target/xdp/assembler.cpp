#include "target/xdp/assembler.h"

#include <algorithm>
#include <bit>

#include "support/error.h"

namespace offramp {
namespace {

constexpr size_t kCacheLine = 64;
constexpr size_t kUsualTableBytes = size_t{1} << 23;
constexpr size_t kMostTableBytes = size_t{1} << 28;  // The verifier's offsets end at 2^29.

int size_code(size_t bytes) {
  switch (bytes) {
    case 1:
      return BPF_B;
    case 2:
      return BPF_H;
    case 4:
      return BPF_W;
    default:
      return BPF_DW;
  }
}

}  // namespace

// A jump of over 32,767 instructions has a form of its own, from Linux 6.6.
bpf_insn jump(size_t from, size_t to) {
  const auto distance = static_cast<int32_t>(to - from - 1);
  const auto near = static_cast<int16_t>(distance);
  if (near == distance) return {.code = BPF_JMP | BPF_JA, .off = near};
  return {.code = BPF_JMP32 | BPF_JA, .imm = distance};
}

// Untouched room is free, while growing would copy the tables into fresh pages again and again.
Assembler::Assembler() { tables_.reserve(kUsualTableBytes); }

void Assembler::compute(Alu operation, Register target, Register operand) {
  add(BPF_ALU64 | static_cast<int>(operation) | BPF_X, target, operand, 0, 0);
}

void Assembler::compute(Alu operation, Register target, int32_t operand) {
  add(BPF_ALU64 | static_cast<int>(operation), target, Register::k0, 0, operand);
}

void Assembler::set(Register target, uint64_t value) { load_wide(target, 0, value); }

void Assembler::load(Register target, Address address, size_t bytes) {
  add(BPF_LDX | BPF_MEM | size_code(bytes), target, address.base, address.offset, 0);
}

void Assembler::store(Address address, Register source) {
  add(BPF_STX | BPF_MEM | BPF_DW, address.base, source, address.offset, 0);
}

void Assembler::skip_if_at_most(Register value, int32_t limit, const std::function<void()>& body) {
  add(BPF_JMP | BPF_JGT, value, Register::k0, 1, limit);
  const size_t from = instructions_.size();
  instructions_.emplace_back();
  body();
  instructions_[from] = jump(from, instructions_.size());
}

// The verifier cannot know that an index from a table is in range. A mask tells it so, at the price
// of a map that reaches as far as the mask allows.
void Assembler::point_to_row(Register pointer, Register index, std::span<const std::byte> rows,
                             size_t row_bytes) {
  const size_t start = (tables_.size() + kCacheLine - 1) / kCacheLine * kCacheLine;
  const size_t slots =
      std::bit_ceil(std::max<size_t>(rows.size() / row_bytes, row_bytes <= 4 ? 256 : 1));
  reach_ = std::max(reach_, start + slots * row_bytes);
  if (reach_ > kMostTableBytes) {
    throw Refusal("the model needs over {} MB of tables in XDP; use a smaller one",
                  kMostTableBytes >> 20);
  }
  tables_.resize(start);
  tables_.insert(tables_.end(), rows.begin(), rows.end());

  if (!was_just_loaded(index, slots)) compute(Alu::kAnd, index, static_cast<int32_t>(slots - 1));
  if (!std::has_single_bit(row_bytes)) {
    compute(Alu::kMultiply, index, static_cast<int32_t>(row_bytes));
  } else if (row_bytes > 1) {
    compute(Alu::kShiftLeft, index, std::countr_zero(row_bytes));
  }
  load_wide(pointer, BPF_PSEUDO_MAP_VALUE, uint64_t{start} << 32);
  compute(Alu::kAdd, pointer, index);
}

void Assembler::translate(Register index, Register spare, std::span<const uint32_t> numbers) {
  const auto through = [&]<typename Number>(Number) {
    const std::vector<Number> narrow(numbers.begin(), numbers.end());
    point_to_row(spare, index, std::as_bytes(std::span(narrow)), sizeof(Number));
    load(index, {spare}, sizeof(Number));
  };
  const uint32_t largest = std::ranges::max(numbers);
  if (largest <= UINT8_MAX) return through(uint8_t{});
  if (largest <= UINT16_MAX) return through(uint16_t{});
  through(uint32_t{});
}

// Whether the last instruction loaded so few bytes into `index` that they are below `slots`.
bool Assembler::was_just_loaded(Register index, size_t slots) const {
  const bpf_insn& last = instructions_.back();
  const auto loads = [&](size_t bytes) {
    return last.code == (BPF_LDX | BPF_MEM | size_code(bytes)) && slots >> 8 * bytes != 0;
  };
  return last.dst_reg == static_cast<uint8_t>(index) && (loads(1) || loads(2));
}

void Assembler::add(int code, Register target, Register source, size_t offset, int32_t immediate) {
  if (offset > kFarthestOffset) {
    throw Refusal("the model has too many leaves or classes for XDP; use a smaller one");
  }
  instructions_.push_back({.code = static_cast<uint8_t>(code),
                           .dst_reg = static_cast<uint8_t>(target),
                           .src_reg = static_cast<uint8_t>(source),
                           .off = static_cast<int16_t>(offset),
                           .imm = immediate});
}

// The one instruction that fills two slots. Its source field says what kind of value it holds.
void Assembler::load_wide(Register target, int kind, uint64_t value) {
  add(BPF_LD | BPF_DW, target, static_cast<Register>(kind), 0, static_cast<int32_t>(value));
  add(0, Register::k0, Register::k0, 0, static_cast<int32_t>(value >> 32));
}

}  // namespace offramp
