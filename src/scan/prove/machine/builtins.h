// What scanned code may call without defining it. Each is written out as plain operations, and
// anything else throws a Trap.

#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "scan/prove/machine/emitter.h"

namespace llvm {
class CallBase;
}  // namespace llvm

namespace offramp::proof {

// LLVM's integer intrinsics. `name` has neither "llvm." nor the types, as in "fshl".
Registers emit_intrinsic(Emitter& out, std::string_view name, std::span<const Registers> arguments);

// The instructions for AES, SHA, CRCs and vectors. `name` follows "llvm.x86.".
std::optional<Registers> emit_x86_intrinsic(Emitter& out, std::string_view name,
                                            std::span<const Registers> arguments);

// The C and C++ libraries' functions on memory and strings.
std::optional<Register> emit_library_call(Emitter& out, std::string_view name,
                                          const Registers& arguments);

// Those of them that search, compare or copy text.
std::optional<Register> emit_text_call(Emitter& out, std::string_view name,
                                       const Registers& arguments);

// The 26 letters from `first_letter` on get the other case.
Register emit_change_of_case(Emitter& out, Register character, char first_letter);

// The integer instructions of x86, in AT&T's syntax. Fills `results` and gives them back.
Registers emit_inline_assembly(Emitter& out, const llvm::CallBase& call, const Registers& arguments,
                               const Registers& results);

inline bool among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace offramp::proof
