#include "scan/ir/passes.h"

// The C interface spares the build the headers of every pass.
#include <llvm-c/Transforms/PassBuilder.h>

#include <memory>
#include <stdexcept>

namespace offramp {

void run_passes(llvm::Module& module, const std::string& pipeline) {
  const std::unique_ptr<LLVMOpaquePassBuilderOptions, void (*)(LLVMPassBuilderOptionsRef)> options(
      LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  if (LLVMErrorRef error = LLVMRunPasses(reinterpret_cast<LLVMModuleRef>(&module), pipeline.c_str(),
                                         nullptr, options.get())) {
    const std::unique_ptr<char, void (*)(char*)> message(LLVMGetErrorMessage(error),
                                                         LLVMDisposeErrorMessage);
    throw std::invalid_argument(message.get());
  }
}

}  // namespace offramp
