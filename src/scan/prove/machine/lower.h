// From LLVM IR to the interpreter's code and memory.

#pragma once

#include <functional>

#include "scan/prove/machine/code.h"

namespace llvm {
class Constant;
class DataLayout;
class Function;
class GlobalValue;
}  // namespace llvm

namespace offramp::proof {

using Linker = std::function<uint64_t(const llvm::GlobalValue&)>;

// Blocks are laid out so that only a loop jumps backwards. An instruction that cannot be
// interpreted becomes a trap, which matters only if it is reached.
Code lower(const llvm::Function& function, const Linker& link);

// The bytes of a constant in memory. Throws a Trap if there are too many, or they are not known.
Bytes image_of(const llvm::Constant& constant, const llvm::DataLayout& layout, const Linker& link);

// The value of a constant number or address. Throws a Trap for any other constant.
Word value_of(const llvm::Constant& constant, const llvm::DataLayout& layout, const Linker& link);

}  // namespace offramp::proof
