#include "scan/evidence/motifs.h"

#include <llvm/ADT/StableHashing.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Module.h>

#include "scan/evidence/calls.h"

namespace offramp {
namespace {

using Token = llvm::stable_hash;

Token token(auto... parts) { return llvm::stable_hash_combine({Token(parts)...}); }

// Whether a count is an int or a size_t says nothing, but bytes and 16-bit words do.
Token kind_of_type(const llvm::Type* type) {
  return type->isIntegerTy() ? 100 + std::min(type->getIntegerBitWidth(), 32U)
                             : unsigned(type->getTypeID());
}

// Small numbers and masks mean much the same in any program.
Token kind_of_number(const Value* constant) {
  const uint64_t number = constant_of(constant).value_or(0);
  if (llvm::cast<llvm::Constant>(constant)->isAllOnesValue()) return token(-1);
  const bool is_plain = number <= 300 || llvm::isShiftedMask_64(number);
  return is_plain ? number : token(std::bit_width(number) / 8);
}

Token kind_of_address(const Body& body, const Value* address) {
  const Value* object = getUnderlyingObject(address);
  const auto* table = dyn_cast<llvm::GlobalVariable>(object);
  return token(is_indexed(address), isa<llvm::AllocaInst>(object), table && table->isConstant(),
               !is_indexed(address) && body.depth_of(object) > 0);
}

Token kind_of_call(const Body& body, const llvm::CallBase& call) {
  if (isa<llvm::IntrinsicInst>(call)) return call.getIntrinsicID();
  const llvm::Function* callee = call.getCalledFunction();
  if (callee != nullptr && is_standard(*callee)) return xxh3_64bits(callee->getName());
  return token(call.getCalledOperand() == &body.function, call.isIndirectCall(), call.isInlineAsm(),
               kind_of_type(call.getType()));
}

// What a value is, whatever it is made from.
Token kind_of_value(const Body& body, const Value* value) {
  llvm::StringRef text;
  if (constant_of(value)) return token(Value::ConstantIntVal);
  if (isa<llvm::Constant>(value)) {
    return token(Value::GlobalVariableVal, isa<llvm::ConstantData>(value),
                 isa<llvm::Function>(value),
                 value->getType()->isPointerTy() && getConstantStringInfo(value, text));
  }
  const auto* step = dyn_cast<Instruction>(value);
  if (step == nullptr) return token(Value::ArgumentVal, kind_of_type(value->getType()));
  Token detail = 0;
  if (const auto* load = dyn_cast<llvm::LoadInst>(step)) {
    detail = token(kind_of_type(load->getType()), kind_of_address(body, load->getOperand(0)));
  } else if (const auto* store = dyn_cast<llvm::StoreInst>(step)) {
    detail = token(kind_of_type(store->getOperand(0)->getType()),
                   kind_of_address(body, store->getOperand(1)));
  } else if (const auto* call = dyn_cast<llvm::CallBase>(step)) {
    detail = kind_of_call(body, *call);
  } else if (const auto* test = dyn_cast<llvm::ICmpInst>(step)) {
    detail = token(test->isEquality(), test->getOperand(0)->getType()->isPointerTy());
  } else if (const auto* address = dyn_cast<llvm::GetElementPtrInst>(step)) {
    detail = address->hasAllConstantIndices();
  } else {
    detail = token(step->getType()->isPointerTy(), bits_of(step) == 1,
                   isa<llvm::PHINode>(step) && body.loops.isLoopHeader(step->getParent()));
  }
  return token(step->getValueID(), detail);
}

class MotifFinder {
 public:
  explicit MotifFinder(const Body& body) : body_(body) {}

  Motifs find() {
    note_signature();
    for (const Instruction* step : body_.instructions) {
      if (bare(step) != step) continue;
      note_data(*step);
      if (const auto* call = dyn_cast<llvm::CallBase>(step)) note_call(*call);
      if (step->isTerminator()) note_control(*step);
    }
    for (const Recurrence& cycle : body_.recurrences) note_cycle(cycle);
    llvm::sort(motifs_);
    motifs_.erase(llvm::unique(motifs_), motifs_.end());
    return std::move(motifs_);
  }

 private:
  enum Kind : uint8_t {
    kSignature,
    kSize,
    kRecursion,
    kCharacter,
    kStep,
    kStepAtDepth,
    kLoosePair,
    kExactPair,
    kExactChain,
    kFork,
    kArguments,
    kCallPair,
    kCondition,
    kConditionPair,
    kStepOfCycle,
    kCycle
  };

  // A value as any of its kind, and with its constant operands.
  struct Tokens {
    Token loose;
    Token exact;
  };

  Tokens tokens_of(const Value* value) {
    const auto [known, is_new] = tokens_.try_emplace(value);
    if (!is_new) return known->second;
    Tokens tokens{.loose = kind_of_value(body_, value)};
    tokens.exact = tokens.loose;
    const auto* step = dyn_cast<Instruction>(value);
    // Where a field lies, and what a message says, is each program's own affair.
    if (step != nullptr && !isa<llvm::GetElementPtrInst, llvm::SwitchInst, llvm::CallBase>(step)) {
      for (const Value* operand : step->operands()) {
        if (constant_of(operand)) tokens.exact = token(tokens.exact, kind_of_number(operand));
      }
    }
    return known->second = tokens;
  }

  static llvm::SmallVector<const Value*> sources_of(const Value* value) {
    constexpr size_t kMost = 4;
    llvm::SmallVector<const Value*> sources;
    const auto* step = dyn_cast<Instruction>(value);
    for (size_t i = 0; step != nullptr && i < step->getNumOperands() && i < kMost; ++i) {
      const Value* operand = bare(step->getOperand(i));
      if (!isa<llvm::ConstantData, llvm::Function, llvm::BasicBlock>(operand))
        sources.push_back(operand);
    }
    return sources;
  }

  void note(Kind kind, auto... parts) { motifs_.push_back(uint32_t(token(kind, parts...))); }

  void note_signature() {
    Token signature = kind_of_type(body_.function.getReturnType());
    for (const Value& parameter : body_.function.args())
      signature = token(signature, kind_of_type(parameter.getType()));
    note(kSignature, signature);
    note(kSize, std::bit_width(body_.instructions.size()));
    note(kRecursion, body_.literals.calls_itself);
    for (size_t letter = 0; letter < body_.literals.compared.size(); ++letter) {
      if (body_.literals.compared[letter]) note(kCharacter, letter);
    }
  }

  // Each chain of up to three values that ends here.
  void note_data(const Instruction& step) {
    const Tokens own = tokens_of(&step);
    const unsigned depth = std::min(body_.depth_of(&step), 2U);
    note(kStep, own.exact);
    note(kStepAtDepth, own.exact, depth);
    Token together = 0;
    for (const Value* source : sources_of(&step)) {
      const Tokens first = tokens_of(source);
      together += first.loose;
      note(kLoosePair, own.loose, first.loose, depth > 0);
      note(kExactPair, own.exact, first.exact);
      for (const Value* further : sources_of(source))
        note(kExactChain, own.exact, first.exact, tokens_of(further).exact);
    }
    note(kFork, own.loose, together, depth > 0);
  }

  // Big numbers are worked on by calls, so what tells is which arguments are the same, within a
  // call and from one to the next.
  void note_call(const llvm::CallBase& call) {
    if (isa<llvm::IntrinsicInst>(call)) return;
    const auto pattern = [&](const llvm::CallBase& other) {
      Token places = 0;
      for (const Value* argument : call.args()) {
        const auto* same = llvm::find(other.args(), argument);
        places = token(places, argument->getType()->isPointerTy(),
                       same == other.arg_end() ? -1 : same->getOperandNo());
      }
      return places;
    };
    const bool in_loop = body_.depth_of(&call) > 0;
    note(kArguments, pattern(call), in_loop);
    if (const llvm::CallBase* last = std::exchange(last_call_, &call))
      note(kCallPair, pattern(*last), last->getCalledOperand() == call.getCalledOperand(), in_loop);
  }

  std::optional<Token> condition_of(const Instruction& branch) {
    if (branch.getNumSuccessors() < 2 || isa<llvm::CallBase>(branch)) return std::nullopt;
    const Value* condition = bare(branch.getOperand(0));
    Token sources = 0;
    for (const Value* source : sources_of(condition)) sources += tokens_of(source).loose;
    return token(branch.getOpcode(), tokens_of(condition).exact, sources);
  }

  // A condition with each that may follow it, and whether it ends a loop.
  void note_control(const Instruction& branch) {
    const std::optional<Token> condition = condition_of(branch);
    if (!condition) return;
    const llvm::Loop* loop = body_.loops.getLoopFor(branch.getParent());
    note(kCondition, *condition, loop != nullptr && loop->isLoopExiting(branch.getParent()));
    for (const llvm::BasicBlock* next : successors(&branch))
      note(kConditionPair, *condition, condition_of(*next->getTerminator()).value_or(0));
  }

  void note_cycle(const Recurrence& cycle) {
    std::set<Token> kinds;
    for (const Instruction* step : cycle.steps) {
      if (bare(step) == step) kinds.insert(tokens_of(step).loose);
    }
    const bool is_returned = cycle.is_returned();
    Token all = 0;
    for (const Token kind : kinds) {
      all += kind;
      note(kStepOfCycle, kind, cycle.data_bits == 8, cycle.lookups.empty(), is_returned);
    }
    note(kCycle, all, is_returned);
  }

  const Body& body_;
  llvm::DenseMap<const Value*, Tokens> tokens_;
  const llvm::CallBase* last_call_ = nullptr;
  Motifs motifs_;
};

}  // namespace

Motifs motifs_of(const Body& body) { return MotifFinder(body).find(); }

}  // namespace offramp
