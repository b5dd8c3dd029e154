// Logging, assertions and the paths of exceptions may be most of a function's code, and say nothing
// of its job.

#pragma once

#include <llvm/IR/Module.h>

namespace offramp {

// Removes them from each function, with what only served them. Returns how many messages each had.
llvm::DenseMap<const llvm::Function*, size_t> drop_asides(llvm::Module& module);

}  // namespace offramp
