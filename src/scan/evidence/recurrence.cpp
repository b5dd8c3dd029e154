#include "scan/evidence/recurrence.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "scan/evidence/components.h"

namespace offramp {
namespace {

bool takes_only_numbers(const llvm::Function& function) {
  return llvm::none_of(function.args(),
                       [](const Value& parameter) { return parameter.getType()->isPointerTy(); });
}

// update(context, datum)
bool has_only_a_context(const llvm::Function& function) {
  return function.arg_size() == 2 && function.getReturnType()->isVoidTy();
}

// A graph with an edge from each value to each that it is computed from.
class Dataflow {
 public:
  Dataflow(const llvm::Function& function, const llvm::LoopInfo& loops,
           const llvm::DominatorTree& dominators)
      : function_(function), loops_(loops), dominators_(dominators) {
    for (const Instruction& instruction : instructions(function)) add(instruction);
  }

  std::vector<Recurrence> recurrences() const {
    std::vector<Recurrence> found;
    for (const std::vector<uint32_t>& component : strong_components(edges_)) {
      // Where a loop has several ways round, the best so far is one phi that takes itself.
      if (component.size() > 1 || llvm::is_contained(edges_[component[0]], component[0]))
        found.push_back(describe(component));
    }
    return found;
  }

 private:
  // A value, with offset -1, or the place at an offset from an address.
  using Key = std::pair<const Value*, int64_t>;

  uint32_t node(Key key) {
    const auto [place, is_new] = numbers_.try_emplace(key, edges_.size());
    if (is_new) {
      edges_.emplace_back();
      values_.push_back(key.second == -1 ? key.first : nullptr);
    }
    return place->second;
  }

  void link(Key result, Key source) {
    const uint32_t from = node(result);
    const uint32_t to = node(source);
    edges_[from].push_back(to);
  }

  void link(const Value* result, const Value* source) {
    if (isa<Instruction, llvm::Argument>(source)) link({result, -1}, {source, -1});
  }

  Key place_at(const Value* address) const {
    int64_t offset = 0;
    return {GetPointerBaseWithConstantOffset(address, offset, function_.getDataLayout()),
            offset & INT32_MAX};
  }

  void add(const Instruction& instruction) {
    if (const auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
      const Value* address = store->getPointerOperand();
      if (!is_indexed(address)) add_store(*store);
    } else if (const auto* exit = dyn_cast<llvm::ReturnInst>(&instruction)) {
      if (exit->getReturnValue() != nullptr) add_result(exit->getReturnValue());
    } else if (!instruction.getType()->isVoidTy()) {
      for (const Value* operand : instruction.operands()) link(&instruction, operand);
    }
    const auto* load = dyn_cast<llvm::LoadInst>(&instruction);
    if (load != nullptr && !is_indexed(load->getPointerOperand())) {
      link({load, -1}, place_at(load->getPointerOperand()));
    }
    if (isa<llvm::PHINode>(instruction) && !loops_.isLoopHeader(instruction.getParent())) {
      add_choice(instruction);
    }
  }

  // In `if (top) context->crc ^= P;` the condition chooses the next value.
  void add_store(const llvm::StoreInst& store) {
    const Key place = place_at(store.getPointerOperand());
    link(place, {store.getValueOperand(), -1});
    const llvm::BasicBlock* before = store.getParent()->getSinglePredecessor();
    const auto* branch = before ? dyn_cast<llvm::BranchInst>(before->getTerminator()) : nullptr;
    if (branch != nullptr && branch->isConditional() &&
        as(Instruction::Xor, store.getValueOperand()))
      link(place, {branch->getCondition(), -1});
  }

  void add_result(const Value* result) {
    // A loop through a table is a search, and what it returns is no next key.
    const bool searches = llvm::any_of(instructions(function_), [&](const Instruction& step) {
      return isa<llvm::LoadInst>(step) && loops_.getLoopFor(step.getParent()) != nullptr;
    });
    if (searches || !takes_only_numbers(function_)) return;
    for (const Value& parameter : function_.args()) {
      if (parameter.getType() == result->getType()) return link(&parameter, result);
    }
  }

  // Where the arms of an `if` meet, the value depends on its condition, as a select's does.
  void add_choice(const Instruction& phi) {
    const llvm::DomTreeNode* node = dominators_.getNode(phi.getParent());
    if (node == nullptr || node->getIDom() == nullptr) return;
    const auto* branch = dyn_cast<llvm::BranchInst>(node->getIDom()->getBlock()->getTerminator());
    if (branch != nullptr && branch->isConditional() &&
        loops_.getLoopFor(branch->getParent()) == loops_.getLoopFor(phi.getParent())) {
      link(&phi, branch->getCondition());
    }
  }

  // The width of the data that an input brings: what is read from a buffer or returned by a call,
  // or a parameter where there is no buffer.
  unsigned data_bits_of(const Value* input, bool is_xored) const {
    if (isa<llvm::SelectInst>(bare(input)) && !comes_from(input, [](const Value* source) {
          return isa<llvm::LoadInst>(source) && bits_of(source) == 8;
        })) {
      return 0;
    }
    unsigned bits = 0;
    comes_from(input, [&](const Value* source) {
      const auto* load = dyn_cast<llvm::LoadInst>(source);
      const bool is_data =
          load != nullptr ? is_indexed(load->getPointerOperand())
          : isa<llvm::Argument>(source)
              ? takes_only_numbers(function_) || bits_of(source) == 8 ||
                    (is_xored && has_only_a_context(function_) && source->getType()->isIntegerTy())
              : isa<llvm::CallBase>(source) && !isa<llvm::IntrinsicInst>(source);
      if (is_data) bits = bits_of(source);
      return bits > 0;
    });
    return bits;
  }

  Recurrence describe(const std::vector<uint32_t>& component) const {
    Recurrence cycle;
    for (const uint32_t number : component) {
      if (values_[number] != nullptr) cycle.members.insert(values_[number]);
    }
    for (const uint32_t number : component) {
      const auto* step = llvm::dyn_cast_or_null<Instruction>(values_[number]);
      if (step == nullptr) continue;
      cycle.steps.push_back(step);
      cycle.in_loop |= loops_.getLoopFor(step->getParent()) != nullptr;
      cycle.chooses |= bits_of(step) == 1;
      const auto* load = dyn_cast<llvm::LoadInst>(step);
      if (load != nullptr && cycle.includes(load->getPointerOperand()))
        cycle.lookups.push_back(load);

      const bool mixes =
          llvm::is_contained<unsigned>({Instruction::Xor, Instruction::Add, Instruction::Sub,
                                        Instruction::Or, Instruction::ICmp},
                                       step->getOpcode());
      for (const uint32_t source : edges_[number]) {
        const Value* input = values_[source];
        if (input == nullptr || cycle.includes(input)) continue;
        cycle.inputs.push_back(input);
        if (mixes)
          cycle.data_bits =
              std::max(cycle.data_bits, data_bits_of(input, step->getOpcode() == Instruction::Xor));
      }
    }
    // Only a loop closes a cycle that passes through neither memory nor a parameter.
    cycle.in_loop |= cycle.steps.size() == component.size();
    return cycle;
  }

  const llvm::Function& function_;
  const llvm::LoopInfo& loops_;
  const llvm::DominatorTree& dominators_;
  llvm::DenseMap<Key, uint32_t> numbers_;
  std::vector<const Value*> values_;  // Null for a place in memory.
  Edges edges_;
};

}  // namespace

bool Recurrence::only_chooses() const {
  const auto computes = [](const Instruction* step) {
    return !isa<llvm::PHINode, llvm::SelectInst, llvm::CastInst, llvm::ICmpInst>(step);
  };
  return in_loop && llvm::none_of(steps, computes);
}

bool Recurrence::only_sums() const {
  return in_loop && count(Instruction::Add) > 0 && lookups.empty() &&
         count(Instruction::Mul) + count(Instruction::Xor) + count(Instruction::GetElementPtr) == 0;
}

bool Recurrence::takes_in_single_bits() const {
  const auto gives_a_bit = [](const Value* source) {
    return is_bit_pick(source) || constant_operand(Instruction::And, source) == 1;
  };
  return llvm::any_of(inputs, [&](auto input) { return comes_from(input, gives_a_bit, 3); });
}

bool Recurrence::is_returned() const {
  return llvm::any_of(steps, [](const Value* step) {
    return (isa<llvm::PHINode, llvm::LoadInst>(step) || step->hasOneUse()) &&
           offramp::is_returned(step);
  });
}

bool Recurrence::is_handed_back() const {
  const auto is_result = [](const llvm::Use& use) {
    const auto* store = dyn_cast<llvm::StoreInst>(use.getUser());
    return store != nullptr && use.getOperandNo() == 0 && !is_indexed(store->getOperand(1)) &&
           isa<llvm::Argument>(getUnderlyingObject(store->getOperand(1)));
  };
  return is_returned() || flows_to(steps.front(), is_result);
}

std::vector<Recurrence> find_recurrences(const llvm::Function& function,
                                         const llvm::LoopInfo& loops,
                                         const llvm::DominatorTree& dominators) {
  return Dataflow(function, loops, dominators).recurrences();
}

}  // namespace offramp
