// From LLVM IR to the interpreter's code.

#pragma once

#include "scan/prove/machine/layout.h"

namespace llvm {
class Function;
}  // namespace llvm

namespace offramp::proof {

// Blocks are laid out so that only a loop jumps backwards. An instruction that cannot be
// interpreted becomes a trap, which matters only if it is reached.
Code lower(const llvm::Function& function, const Linker& link);

}  // namespace offramp::proof
