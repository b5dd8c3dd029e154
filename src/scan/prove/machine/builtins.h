// What scanned code may call without defining it. Each is written out as plain operations, and
// anything else throws a Trap.

#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "scan/prove/machine/emitter.h"

namespace offramp::proof {

// LLVM's integer intrinsics. `name` has neither "llvm." nor the types, as in "fshl".
Registers emit_intrinsic(Emitter& out, std::string_view name, std::span<const Registers> arguments);

// The instructions for AES, SHA, CRCs and vectors. `name` follows "llvm.x86.".
std::optional<Registers> emit_x86_intrinsic(Emitter& out, std::string_view name,
                                            std::span<const Registers> arguments);

// The C and C++ libraries' functions on memory and strings.
std::optional<Register> emit_library_call(Emitter& out, std::string_view name,
                                          const Registers& arguments);

// A byte-order macro whose header was not found, such as `cpu_to_be32`, is taken for a function.
std::optional<Register> emit_byte_order(Emitter& out, std::string_view name, Register value);

// Likewise `MIN`, `MAX` and `unlikely`, with any prefix. These names only suggest what they do.
std::optional<Register> emit_guessed_macro(Emitter& out, std::string_view name,
                                           const Registers& arguments);

// An operand of inline assembly: a variable, or the address of one in memory.
struct AssemblyOperand {
  Register value;
  bool in_memory = false;
  std::string constraint;  // "{cx}" if it must be in that register.
};

// The integer instructions of x86, in AT&T's syntax. They change the operands in place.
void emit_assembly(Emitter& out, std::string_view text, std::span<const AssemblyOperand> operands);

inline bool among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace offramp::proof
