#include "scan/evidence/asides.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "scan/evidence/values.h"
#include "scan/ir/passes.h"

namespace offramp {
namespace {

// Marks the calls that may go if nothing is left to use their results.
constexpr const char* kIdle = "offramp-idle";

// A way that can only end in an abort or a throw is never taken.
void pass_assertions(llvm::Function& function) {
  const auto is_dead_end = [](const llvm::BasicBlock* block) {
    return isa<llvm::UnreachableInst>(block->getTerminator());
  };
  for (llvm::BasicBlock& block : function) {
    auto* branch = dyn_cast<llvm::BranchInst>(block.getTerminator());
    if (branch != nullptr && branch->isConditional() &&
        llvm::count_if(successors(branch), is_dead_end) == 1) {
      branch->setCondition(
          llvm::ConstantInt::getBool(function.getContext(), !is_dead_end(branch->getSuccessor(0))));
    }
  }
}

bool is_sentence(const Value* argument) {
  llvm::StringRef text;
  return argument->getType()->isPointerTy() && getConstantStringInfo(argument, text) &&
         text.size() > 1 && text.find_first_of(" %\n") != text.npos &&
         llvm::all_of(text, [](char letter) { return letter >= '\t'; });
}

bool is_message(const llvm::CallInst& call) {
  const llvm::StringRef callee = call.getCalledOperand()->getName();
  if (callee.starts_with("_ZStlsI") || callee.starts_with("_ZNSolsE")) return true;  // <<
  const bool fills_a_buffer =
      callee.contains("scanf") || callee.contains("sprintf") || callee.contains("snprintf");
  // A fixed text beside a buffer is data, as in update(&context, "expand 32-byte k").
  const auto is_buffer = [](const Value* argument) {
    const Value* stream = getLoadStorePointerOperand(argument);
    return argument->getType()->isPointerTy() && !is_sentence(argument) &&
           !llvm::isa_and_present<llvm::GlobalVariable>(stream);
  };
  return call.use_empty() && !fills_a_buffer && llvm::any_of(call.args(), is_sentence) &&
         (call.getFunctionType()->isVarArg() || llvm::none_of(call.args(), is_buffer));
}

// is_enabled(&module, LEVEL)
bool takes_only_constants(const llvm::CallInst& call) {
  return llvm::all_of(call.args(), llvm::IsaPred<llvm::Constant>) && !call.isInlineAsm() &&
         call.getCalledOperand() != call.getFunction() &&
         (!call.use_empty() || call.isIndirectCall() || call.getCalledFunction() == nullptr ||
          call.getCalledFunction()->isDeclaration());
}

void mark_idle(llvm::CallInst& call) {
  if (isa<llvm::IntrinsicInst>(call) || call.hasFnAttr(kIdle) || !call.mayHaveSideEffects()) return;
  call.addFnAttr(llvm::Attribute::get(call.getContext(), kIdle));
  call.setDoesNotAccessMemory();
  call.addFnAttr(llvm::Attribute::WillReturn);
  call.setDoesNotThrow();
}

// As the inet_ntoa() in a message's arguments does.
void mark_what_feeds(const llvm::CallInst& message) {
  for (Value* argument : message.args()) {
    auto* feeder = dyn_cast<llvm::CallInst>(argument);
    if (feeder != nullptr && feeder->hasOneUse()) mark_idle(*feeder);
  }
}

llvm::SmallVector<llvm::CallInst*> calls_in(llvm::Function& function) {
  llvm::SmallVector<llvm::CallInst*> calls;
  for (Instruction& step : instructions(function)) {
    if (auto* call = dyn_cast<llvm::CallInst>(&step)) calls.push_back(call);
  }
  return calls;
}

size_t mark_messages(llvm::Function& function) {
  const auto calls = calls_in(function);
  size_t messages = 0;
  for (llvm::CallInst* call : calls) {
    if (!is_message(*call)) continue;
    ++messages;
    mark_idle(*call);
    mark_what_feeds(*call);
  }
  for (llvm::CallInst* call : calls) {
    if (messages > 0 && takes_only_constants(*call)) mark_idle(*call);
  }
  return messages;
}

}  // namespace

llvm::DenseMap<const llvm::Function*, size_t> drop_asides(llvm::Module& module) {
  llvm::DenseMap<const llvm::Function*, size_t> messages;
  for (llvm::Function& function : module) {
    for (llvm::BasicBlock& block : function) {
      if (auto* site = dyn_cast<llvm::InvokeInst>(block.getTerminator())) changeToCall(site);
    }
    pass_assertions(function);
    messages[&function] = mark_messages(function);
  }
  run_passes(module, "function(simplifycfg,adce,simplifycfg)");
  for (llvm::Function& function : module) {
    for (llvm::CallInst* call : calls_in(function)) {
      if (call->hasFnAttr(kIdle)) call->removeFnAttr(llvm::Attribute::Memory);
    }
  }
  return messages;
}

}  // namespace offramp
