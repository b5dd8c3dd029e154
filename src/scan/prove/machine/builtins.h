// What scanned code may call without defining it: LLVM's integer intrinsics, the C library's
// functions on memory, and a few one-line idioms in assembly. Each is written out as plain
// operations. Anything else throws a Trap.

#pragma once

#include <span>
#include <string_view>

#include "scan/prove/machine/emitter.h"

namespace offramp::proof {

// `name` has neither "llvm." nor the types, as in "fshl".
Registers emit_intrinsic(Emitter& out, std::string_view name, std::span<const Registers> arguments);

Registers emit_library_call(Emitter& out, std::string_view name, const Registers& arguments);

// `tied` is the input that shares the first result's register, if one does.
Registers emit_assembly(Emitter& out, std::string_view text, const Registers& arguments,
                        const Register* tied, std::span<const unsigned> result_widths);

}  // namespace offramp::proof
