// How a function uses its callees, which tells an algorithm's wrapper from its mere caller: a
// wrapper hands its own arguments on, and the result back.

#pragma once

#include <vector>

#include "scan/evidence/facts.h"

namespace llvm {
class Function;
}

namespace offramp {

std::vector<Call> calls_of(llvm::Function& function);

// The functions that it calls or hands on, plumbing aside.
std::vector<std::string> needs_of(const llvm::Function& function);

// Whether it is one of the C library's functions for memory and text, whose meaning is as fixed as
// an instruction's.
bool is_standard(const llvm::Function& function);

// Whether a function comes from a system header, such as the C++ library's.
bool is_system_function(const llvm::Function& function);

}  // namespace offramp
