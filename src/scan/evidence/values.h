// Small questions about IR values, which the shapes are made of.

#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

#include <optional>

namespace offramp {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;

using ValueTest = llvm::function_ref<bool(const Value*)>;

// An integer constant of up to 64 bits, or a vector of one.
std::optional<uint64_t> constant_of(const Value* value);

// The value without its changes of width.
const Value* bare(const Value* value);

// The same, also without masks that keep its low 8, 16 or 32 bits.
const Value* unmasked(const Value* value);

// The bare value, before any change of byte order.
const Value* unswapped(const Value* value);

// The load, if the value is read from memory in either byte order.
const llvm::LoadInst* as_field(const Value* value);

// Whether the value is read from memory or handed in, and not computed.
bool is_datum(const Value* value);

// The instruction, if the bare value is one with that opcode.
const Instruction* as(unsigned opcode, const Value* value);

// The second operand, if the bare value has that opcode and the operand is a constant.
std::optional<uint64_t> constant_operand(unsigned opcode, const Value* value);

// Whether a constant is one byte, or that byte over and over.
bool repeats_byte(std::optional<uint64_t> constant, uint64_t byte);

// A byte that is read from memory.
bool is_text_byte(const Value* value);

// The low half of such a byte.
bool is_nibble(const Value* value);

bool is_shift(const Value* value);

unsigned bits_of(const Value* value);

// Whether `test` holds for the value or for one that it is computed from, a few steps back. The
// search ends at loads and calls.
bool comes_from(const Value* value, ValueTest test, int steps = 6);

// The same, also through one table or call, such as tolower().
bool is_looked_up_from(const Value* value, ValueTest test, int steps = 4);

// Whether `test` holds for a use of the value or of one that is computed from it. The search ends
// at comparisons, memory and calls.
bool flows_to(const Value* value, llvm::function_ref<bool(const llvm::Use&)> test);

bool is_returned(const Value* value);

bool is_remainder(const Value* value);

// Whether a remainder is taken of the value.
bool is_reduced(const Value* product);

// Whether an address has a part that is not constant, as p[i] or a moving pointer does.
bool is_indexed(const Value* address);

// Whether two addresses may lie in the same buffer, which is known by a parameter, a variable or
// the field that points to it.
bool share_buffer(const Value* one, const Value* other);

// The text of inline assembly, or the name of an intrinsic.
llvm::StringRef machine_text(const Instruction& instruction);

struct Rotation {
  unsigned bits;
  unsigned left;

  auto operator<=>(const Rotation&) const = default;
};

std::optional<Rotation> rotation_of(const Value* value);

// (key >> i) & 1, key & (0x80 >> i), or the top bits of a key that moves left.
bool is_bit_pick(const Value* value);

}  // namespace offramp
