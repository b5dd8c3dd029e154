// BPF instructions, and the arrays that it reads.

#pragma once

#include <linux/bpf.h>

#include <cstddef>
#include <cstdint>
#include <functional>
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

inline constexpr Address kWorkspace{Register::k9};

// An instruction's offset has 16 bits with a sign.
inline constexpr size_t kFarthestOffset = INT16_MAX;

// The instruction at `from` that goes on at `to`.
bpf_insn jump(size_t from, size_t to);

class Assembler {
 public:
  Assembler();

  // target = target `operation` operand, on 64 bits.
  void compute(Alu operation, Register target, Register operand);
  void compute(Alu operation, Register target, int32_t operand = 0);
  void set(Register target, uint64_t value);

  // `bytes` is 1, 2, 4 or 8.
  void load(Register target, Address address, size_t bytes = 8);
  void store(Address address, Register source);

  // If `value` is at most `limit`, the instructions that `body` adds are skipped.
  void skip_if_at_most(Register value, int32_t limit, const std::function<void()>& body);

  // Adds `rows` to the tables, and points `pointer` to the row that `index` names. Spoils `index`.
  void point_to_row(Register pointer, Register index, std::span<const std::byte> rows,
                    size_t row_bytes);

  // index = numbers[index], from an array of the narrowest type that holds them. Spoils `spare`.
  void translate(Register index, Register spare, std::span<const uint32_t> numbers);

  std::vector<bpf_insn> take_instructions() { return std::move(instructions_); }
  std::vector<std::byte> take_tables() { return std::move(tables_); }
  size_t reach() const { return reach_; }

 private:
  bool was_just_loaded(Register index, size_t slots) const;
  void add(int code, Register target, Register source, size_t offset, int32_t immediate);
  void load_wide(Register target, int kind, uint64_t value);

  std::vector<bpf_insn> instructions_;
  std::vector<std::byte> tables_;
  size_t reach_ = 1;  // How far the verifier must assume that the instructions read.
};

}  // namespace offramp
