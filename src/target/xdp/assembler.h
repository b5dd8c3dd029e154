// Straight-line BPF, and the arrays that it reads.

#pragma once

#include <linux/bpf.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace offramp {

enum class Register : uint8_t { k0, k1, k2, k3, k4, k5, k6, k7, k8, k9 };

enum class Alu : uint8_t {
  kMove = BPF_MOV,
  kAdd = BPF_ADD,
  kSubtract = BPF_SUB,
  kMultiply = BPF_MUL,
  kNegate = BPF_NEG,
  kAnd = BPF_AND,
  kOr = BPF_OR,
  kXor = BPF_XOR,
  kShiftLeft = BPF_LSH,
  kShiftRight = BPF_RSH,
  kShiftRightSigned = BPF_ARSH,
};

struct Address {
  Register base = Register::k0;
  size_t offset = 0;

  Address operator+(size_t bytes) const { return {base, offset + bytes}; }
};

// An instruction's offset has 16 bits with a sign.
inline constexpr size_t kFarthestOffset = INT16_MAX;

class Assembler {
 public:
  // target = target `operation` operand, on 64 bits.
  void compute(Alu operation, Register target, Register operand);
  void compute(Alu operation, Register target, int32_t operand = 0);
  void set(Register target, uint64_t value);

  // `bytes` is 1, 2, 4 or 8.
  void load(Register target, Address address, size_t bytes = 8);
  void store(Address address, Register source);

  // Adds `rows` to the tables, and points `pointer` to the row that `index` names. Spoils `index`.
  void point_to_row(Register pointer, Register index, std::span<const std::byte> rows,
                    size_t row_bytes);

  // index = numbers[index], from an array of the narrowest type that holds them. Spoils `spare`.
  void translate(Register index, Register spare, std::span<const uint32_t> numbers);

  std::vector<bpf_insn> take_instructions() { return std::move(instructions_); }
  std::vector<std::byte> take_tables();

 private:
  void add(int code, Register target, Register source, size_t offset, int32_t immediate);
  void load_wide(Register target, int kind, uint64_t value);

  std::vector<bpf_insn> instructions_;
  std::vector<std::byte> tables_;
  size_t reach_ = 0;  // How far the verifier must assume that the instructions read.
};

}  // namespace offramp
