#include "scan/evidence/canonical.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Regex.h>

#include "scan/evidence/body.h"
#include "scan/evidence/calls.h"
#include "scan/evidence/fields.h"
#include "scan/ir/passes.h"

namespace offramp {
namespace {

// Those with a body, once for each call.
llvm::SmallVector<llvm::Function*> callees_of(llvm::Function& function) {
  llvm::SmallVector<llvm::Function*> callees;
  for (Instruction& instruction : instructions(function)) {
    const auto* call = dyn_cast<llvm::CallBase>(&instruction);
    llvm::Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
    if (callee != nullptr && !callee->isDeclaration()) callees.push_back(callee);
  }
  return callees;
}

// Marks the small functions without loops, such as rotate() or load32(), for inlining. Returns the
// size that the function has with them inlined, or kTooLarge.
constexpr size_t kTooLarge = 64;

size_t mark_helpers(llvm::Function& function, llvm::DenseMap<const Value*, size_t>& sizes) {
  const auto [known, is_new] = sizes.try_emplace(&function, kTooLarge);
  if (!is_new) return known->second;
  function.removeFnAttr(llvm::Attribute::AlwaysInline);
  size_t size = function.getInstructionCount();
  if (size >= kTooLarge || has_cycle(function)) return kTooLarge;
  for (llvm::Function* callee : callees_of(function)) size += mark_helpers(*callee, sizes);
  if (size < kTooLarge) function.addFnAttr(llvm::Attribute::AlwaysInline);
  return sizes[&function] = std::min(size, kTooLarge);
}

// std::find_if() and its kin are loops, and a lambda is their body.
bool is_a_loop_of_the_library(const llvm::Function& function) {
  static const llvm::Regex kNames(
      "^_Z(St[0-9]+|NKSt6ranges[0-9]+__)(a(ny|ll)_of|none_of|find_if(_not)?|count_if|for_each|"
      "m(ax|in)_element|accumulate|transform)(I|_fn)");
  return kNames.match(function.getName());
}

void mark_loop(llvm::Function& function, llvm::DenseSet<llvm::Function*>& marked) {
  const bool is_of_library = is_system_function(function);
  if (function.isDeclaration() || !(is_of_library || function.getName().contains("clE"))) return;
  if (!marked.insert(&function).second || !is_of_library) return;
  for (llvm::Function* callee : callees_of(function)) mark_loop(*callee, marked);
}

// Clang reads an atomic pointer as a number, which hides the links of a lock-free structure.
void read_links_as_pointers(llvm::Function& function) {
  const auto makes_a_pointer = [](auto& use) { return isa<llvm::IntToPtrInst>(use.getUser()); };
  for (Instruction& step : llvm::make_early_inc_range(instructions(function))) {
    auto* load = dyn_cast<llvm::LoadInst>(&step);
    if (load == nullptr || !load->isAtomic() || !load->getType()->isIntegerTy(64) ||
        !flows_to(load, makes_a_pointer))
      continue;
    llvm::IRBuilder<> builder(load);
    Value* link = builder.CreateLoad(builder.getPtrTy(), load->getPointerOperand());
    load->replaceAllUsesWith(builder.CreatePtrToInt(link, load->getType()));
    load->eraseFromParent();
  }
}

}  // namespace

void make_canonical(llvm::Module& module) {
  llvm::DenseSet<llvm::Function*> loops;
  for (llvm::Function& function : module) {
    if (is_a_loop_of_the_library(function)) mark_loop(function, loops);
  }
  llvm::DenseMap<const Value*, size_t> sizes;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setLinkage(function.ExternalLinkage);  // Else the inliner deletes what it has inlined.
    function.setComdat(nullptr);
    function.removeFnAttr("target-features");
    mark_helpers(function, sizes);
  }
  for (llvm::Function& function : module) {
    if (loops.contains(&function)) function.addFnAttr(llvm::Attribute::AlwaysInline);
    if (!function.isDeclaration() && is_system_function(function) &&
        !function.hasFnAttribute(llvm::Attribute::AlwaysInline))
      function.deleteBody();
  }
  StripDebugInfo(module);
  run_passes(module, "always-inline,function(sroa)");
  for (llvm::Function& function : module) read_links_as_pointers(function);
  run_passes(module, "function(early-cse,instcombine<no-verify-fixpoint>,simplifycfg)");
  for (llvm::Function& function : module) keep_fields_in_locals(function);
  run_passes(module, "function(mem2reg,early-cse)");
}

}  // namespace offramp
