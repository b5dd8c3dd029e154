#pragma once

#include <string>

namespace llvm {
class Module;
}

namespace offramp {

// Runs a pipeline written as for `opt -passes`, such as "default<O2>" or "function(sroa,gvn)".
void run_passes(llvm::Module& module, const std::string& pipeline);

}  // namespace offramp
