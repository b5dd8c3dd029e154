#pragma once

#include <llvm/IR/Module.h>

namespace offramp {

// Brings each function into the form that body.h describes. What was inlined keeps its own body
// too, and the attribute AlwaysInline.
void make_canonical(llvm::Module& module);

}  // namespace offramp
