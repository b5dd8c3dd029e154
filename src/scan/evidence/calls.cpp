#include "scan/evidence/calls.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <set>

#include "scan/evidence/owners.h"
#include "scan/evidence/places.h"

namespace offramp {
namespace {

// What these do is fixed by the C standard, as an instruction's meaning is by the processor.
constexpr std::array kPlumbingNames = {"memcpy",
                                       "memmove",
                                       "memset",
                                       "bzero",
                                       "explicit_bzero",
                                       "strlen",
                                       "strnlen",
                                       "malloc",
                                       "calloc",
                                       "realloc",
                                       "free",
                                       "htons",
                                       "ntohs",
                                       "htonl",
                                       "ntohl",
                                       "tolower",
                                       "toupper",
                                       "__errno_location",
                                       "__ctype_tolower_loc",
                                       "__ctype_b_loc"};
constexpr std::array kComparingNames = {"memcmp", "bcmp", "strcmp"};
constexpr std::array kSearchingNames = {"memchr", "strchr", "strncmp"};

bool is_plumbing(const llvm::Function& callee) {
  const llvm::StringRef name = callee.getName();
  const bool is_of_runtime =
      llvm::any_of(std::array{"__cxa_", "_Zn", "_Zd", "pthread_"},
                   [&](const char* start) { return name.starts_with(start); });
  const bool is_inline_or_cpp = !callee.isDeclaration() || name.starts_with("_Z");
  return callee.doesNotReturn() || (is_inline_or_cpp && is_system_function(callee)) ||
         (callee.isDeclaration() && (is_of_runtime || llvm::is_contained(kPlumbingNames, name)));
}

// results[i], as a look-up of many keys at once fills it.
bool is_element_of_parameter(const Value* address) {
  const auto* element = dyn_cast<llvm::GetElementPtrInst>(address);
  if (element == nullptr) return isa<llvm::PHINode>(address);
  const llvm::Type* type = element->getSourceElementType();
  return isa<llvm::Argument>(element->getPointerOperand()) && !type->isAggregateType() &&
         !type->isIntegerTy(8);
}

// htons(sum), or any other small step from one number to another.
bool only_converts(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  return callee != nullptr && call.arg_size() == 1 && call.getType()->isIntegerTy() &&
         call.getArgOperand(0)->getType()->isIntegerTy() &&
         (callee->isDeclaration() ? is_plumbing(*callee) : callee->size() == 1);
}

uint32_t uses_of_result(const llvm::CallBase& call, const llvm::LoopInfo& loops, int depth = 2) {
  uint32_t traits = 0;
  const auto is_argument_from = [&](const Value* address) {
    return llvm::any_of(call.args(), [&](const Value* argument) {
      const auto* load = dyn_cast<llvm::LoadInst>(bare(argument));
      return load != nullptr && load->getPointerOperand() == address;
    });
  };
  flows_to(&call, [&](const llvm::Use& use) {
    const auto* user = llvm::cast<Instruction>(use.getUser());
    if (isa<llvm::ReturnInst>(user)) traits |= Call::kReturned;
    if (isa<llvm::GetElementPtrInst>(user) || user->isIntDivRem()) traits |= Call::kIndexes;
    if (isa<llvm::ICmpInst>(user)) {
      traits |= constant_of(user->getOperand(1)) == 0 ? Call::kTested : Call::kCompared;
    }
    if (const auto* next = dyn_cast<llvm::CallBase>(user);
        next && !isa<llvm::IntrinsicInst>(next)) {
      if (depth > 0 && only_converts(*next)) {
        traits |= uses_of_result(*next, loops, depth - 1);
      } else if (next->getCalledOperand() != call.getCalledOperand()) {
        traits |= Call::kPassedOn;
      }
    }
    if (const auto* store = dyn_cast<llvm::StoreInst>(user)) {
      // A running value kept in a context, or an output parameter, is as good as returned.
      const Value* address = store->getPointerOperand();
      const bool hands_back = isa<llvm::Argument>(address) || is_argument_from(address) ||
                              is_element_of_parameter(address);
      traits |= hands_back ? Call::kReturned : Call::kStoredInField;
      const Value* owner = owner_of(address, loops);
      const auto is_of_it = [&](const Value* argument) {
        return owner_of(argument, loops) == owner;
      };
      if (llvm::any_of(call.args(), is_of_it)) traits |= Call::kStoredInInput;
    }
    return false;
  });
  return traits;
}

bool is_text(const Value* argument) {
  llvm::StringRef text;
  return argument->getType()->isPointerTy() && getConstantStringInfo(argument, text) &&
         text.size() > 1 && llvm::all_of(text, [](char letter) { return letter >= '\t'; });
}

// Two addresses of the same field are often computed twice.
bool is_same_argument(const Value* one, const Value* other) {
  const auto* first = dyn_cast<Instruction>(one);
  const auto* second = dyn_cast<Instruction>(other);
  if (first == nullptr || second == nullptr) return one == other && !isa<llvm::Constant>(one);
  return one == other ||
         (!isa<llvm::AllocaInst, llvm::CallBase>(one) && first->isIdenticalTo(second));
}

// frame + 14: a caller that knows a packet's layout does not hand its argument on.
bool skips_a_header(const Value* argument) {
  const auto* step = dyn_cast<llvm::GetElementPtrInst>(argument);
  return step != nullptr && step->getSourceElementType()->isIntegerTy(8) &&
         step->hasAllConstantIndices();
}

// A modulus is handed in or lies in what is, and is of the same kind as the operands.
bool is_setting(const llvm::CallBase& site, const llvm::Use& argument) {
  const Value* source = getUnderlyingObject(bare(argument));
  if (const auto* field = dyn_cast<llvm::LoadInst>(source))
    source = getUnderlyingObject(field->getPointerOperand());
  const auto is_same = [&](const Value* other) { return is_same_argument(argument, other); };
  return isa<llvm::Argument, llvm::GlobalVariable>(source) &&
         llvm::count_if(site.args(), is_same) <= 1 &&
         argument->getType()->isPointerTy() == site.getArgOperand(0)->getType()->isPointerTy();
}

bool is_local_memory(const Value* argument) {
  return isa<llvm::AllocaInst>(getUnderlyingObject(argument));
}

// (m - 1) / 2, where m is an argument too.
bool is_neighbour(const llvm::CallBase& site, const Value* argument) {
  return argument->getType()->isIntegerTy() && !is_remainder(bare(argument)) &&
         comes_from(argument, [&](const Value* source) {
           const auto* step = dyn_cast<llvm::BinaryOperator>(source);
           return step != nullptr && constant_of(step->getOperand(1)).value_or(0) - 1 < 2 &&
                  (as(Instruction::Add, step) || as(Instruction::Sub, step)) &&
                  llvm::any_of(site.args(), [&](const Value* other) {
                    return bare(other) == bare(step->getOperand(0));
                  });
         });
}

// Something of what the call's loop goes through, other than its count.
bool is_of_an_entry(const Value* argument, const llvm::LoopInfo& loops) {
  return !isa<llvm::Constant>(argument) && is_entry(owner_of(argument, loops), loops) &&
         (!argument->getType()->isIntegerTy() || is_datum(argument) ||
          isa<llvm::CallBase>(bare(argument)));
}

Call describe_call(const llvm::CallBase& site, const llvm::LoopInfo& loops,
                   const llvm::DominatorTree& dominators) {
  Call call{.traits = uses_of_result(site, loops), .arguments = uint8_t(site.arg_size())};
  if (const llvm::Loop* loop = loops.getLoopFor(site.getParent())) {
    call.traits |= Call::kInLoop;
    if (llvm::any_of(site.args(), [&](auto& argument) { return is_of_an_entry(argument, loops); }))
      call.traits |= Call::kGivenEntry;
    if (llvm::any_of(predecessors(loop->getHeader()), [&](const llvm::BasicBlock* last) {
          return loop->contains(last) && !dominators.dominates(site.getParent(), last);
        }))
      call.traits |= Call::kOnSomeRounds;
  }
  if (llvm::any_of(site.args(), is_local_memory)) call.traits |= Call::kGivenLocal;
  bool skips_header = false;
  for (unsigned i = 0; i < site.arg_size(); ++i) {
    const Value* argument = site.getArgOperand(i);
    call.pointers += argument->getType()->isPointerTy();
    if (const auto* table = dyn_cast<llvm::GlobalVariable>(getUnderlyingObject(argument));
        table != nullptr && !table->hasPrivateLinkage()) {
      call.tables.emplace_back(table->getName());
    }
    if (is_text(argument)) call.traits |= Call::kGivenText;
    if (is_neighbour(site, argument)) call.traits |= Call::kGivenNeighbour;
    if (is_setting(site, site.getArgOperandUse(i))) call.traits |= Call::kGivenSetting;
    for (unsigned earlier = 0; earlier < i && i < 6; ++earlier) {
      if (!is_same_argument(argument, site.getArgOperand(earlier))) continue;
      call.traits |= earlier == 0 ? Call::kRepeatsArgument : Call::kRepeatsInput;
    }
    skips_header |= skips_a_header(argument);
    comes_from(argument, [&](const Value* source) {
      if (const auto* parameter = dyn_cast<llvm::Argument>(source)) {
        call.forwarded |= 1 << std::min(parameter->getArgNo(), 15U);
      }
      return false;
    });
  }
  if (skips_header) call.forwarded = 0;
  return call;
}

}  // namespace

bool is_standard(const llvm::Function& function) {
  const auto is_among = [&](const auto& names) {
    return llvm::is_contained(names, function.getName());
  };
  return function.isDeclaration() &&
         (is_among(kPlumbingNames) || is_among(kComparingNames) || is_among(kSearchingNames));
}

bool is_system_function(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  if (source == nullptr) {
    // The compiler's own headers ask for no line tables, so only their functions lack them.
    const bool is_hidden =
        function.hasLocalLinkage() && !function.getParent()->debug_compile_units().empty();
    return is_hidden || function.hasAvailableExternallyLinkage();
  }
  llvm::StringRef file = source->getFilename();
  file.consume_front("/");
  return file.starts_with("usr/include/") || file.starts_with("usr/lib/");
}

std::vector<std::string> needs_of(const llvm::Function& function) {
  std::set<llvm::StringRef> names;
  for (const Instruction& step : instructions(function)) {
    for (const Value* operand : step.operands()) {
      const auto* callee = dyn_cast<llvm::Function>(operand);
      if (callee ? !callee->isIntrinsic() && !is_plumbing(*callee)
                 : isa<llvm::GlobalAlias>(operand))
        names.insert(operand->getName());
    }
  }
  return {names.begin(), names.end()};
}

std::vector<Call> calls_of(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  Places places(function, loops);
  std::vector<Call> calls;
  for (const Instruction& instruction : instructions(function)) {
    const auto* site = dyn_cast<llvm::CallBase>(&instruction);
    if (site == nullptr || isa<llvm::IntrinsicInst>(site) || site->isInlineAsm()) continue;
    Call call = describe_call(*site, loops, dominators);
    places.describe(*site, call);

    // A mode often takes its cipher as an argument.
    for (const Value* argument : site->args()) {
      if (!isa<llvm::Function>(argument)) continue;
      calls.push_back(call);
      calls.back().callee = argument->getName();
      calls.back().traits |= Call::kHandedOver;
    }
    const Value* callee = site->getCalledOperand();
    if (isa<llvm::Function, llvm::GlobalAlias>(callee)) call.callee = callee->getName();
    if (const auto* known = dyn_cast<llvm::Function>(callee); known && is_plumbing(*known)) {
      call.traits |= Call::kPlumbing;
    }
    if (llvm::is_contained(kComparingNames, call.callee)) {
      call.traits |= Call::kComparesMemory;
    }
    calls.push_back(std::move(call));
  }
  return calls;
}

}  // namespace offramp
