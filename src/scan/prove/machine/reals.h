// Arithmetic on doubles, with which small digests compute their constants from sines and roots.

#pragma once

#include <optional>
#include <string_view>

#include "scan/prove/machine/emitter.h"

namespace offramp::proof {

// `name` is an instruction's, an intrinsic's or a library function's: "fmul", "floor", "sin".
std::optional<Register> emit_real(Emitter& out, std::string_view name, const Registers& in,
                                  unsigned result_width = 64);

// What Op::kReal does: the operation of that number, on the two halves of `operands`.
uint64_t compute_real(Word operands, size_t number);

}  // namespace offramp::proof
