// A trie's look-up goes from node to node, and the key's next bits choose each step. It finds the
// longest prefix if it remembers the last route that it passed.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GlobalVariable.h>

#include "scan/evidence/body.h"

namespace offramp {
namespace {

bool is_steered_by(const Recurrence& walk, ValueTest test) {
  return walk.count(test) > 0 ||
         llvm::any_of(walk.inputs, [&](const Value* input) { return comes_from(input, test, 4); });
}

bool gives_a_pointer(const Value* value) { return value->getType()->isPointerTy(); }

// A list has one way on, and a trie several.
bool forks(const Body& body, const Recurrence& walk) {
  const auto is_choice = [&](const Value* address) {
    const auto* step = dyn_cast<llvm::GetElementPtrInst>(address);
    const auto* join = dyn_cast<llvm::PHINode>(address);
    return isa<llvm::SelectInst>(address) || (step != nullptr && !step->hasAllConstantIndices()) ||
           (join != nullptr && !body.loops.isLoopHeader(join->getParent()) &&
            llvm::any_of(join->incoming_values(), llvm::IsaPred<llvm::GetElementPtrInst>));
  };
  const bool by_pointer = llvm::any_of(walk.lookups, gives_a_pointer);
  std::set<int64_t> fields;
  for (const llvm::LoadInst* link : walk.lookups) {
    if (gives_a_pointer(link) != by_pointer) continue;
    if (comes_from(link->getPointerOperand(), is_choice, 1)) return true;
    int64_t offset = 0;
    GetPointerBaseWithConstantOffset(link->getPointerOperand(), offset, link->getDataLayout());
    fields.insert(offset);
  }
  return fields.size() > 1;
}

// node = child_of(node, digit)
bool follows_a_link(const Value* step) {
  const auto* call = dyn_cast<llvm::CallInst>(step);
  return call != nullptr && gives_a_pointer(call) && call->arg_size() == 2 &&
         is_text_byte(call->getArgOperand(1));
}

bool picks_a_child(const Value* step) {
  const auto* child = dyn_cast<llvm::GetElementPtrInst>(step);
  return follows_a_link(step) || (child != nullptr && !child->hasAllConstantIndices());
}

bool is_from_a_parameter(const Value* value) {
  const auto* load = dyn_cast<llvm::LoadInst>(value);
  return isa<llvm::Argument>(load != nullptr ? getUnderlyingObject(load->getPointerOperand())
                                             : value);
}

// Some bits of a key, its next byte, or what bit_at(key, place) gives.
bool is_part_of_a_key(const Value* value) {
  const auto* step = dyn_cast<Instruction>(value);
  if (step == nullptr) return false;
  if (const auto* call = dyn_cast<llvm::CallInst>(step)) {
    return call->arg_size() == 2 && call->getType()->isIntegerTy() &&
           !gives_a_pointer(call->getArgOperand(1));
  }
  if (const auto* load = dyn_cast<llvm::LoadInst>(step))
    return bits_of(load) == 8 && is_indexed(load->getPointerOperand());
  return is_bit_pick(step) || (step->isShift() && !constant_of(step->getOperand(1)));
}

// A trie of whole keys compares the one that it seeks with those that its nodes hold.
bool compares_keys(const Body& body) {
  const auto is_sought = [](const Value* value) {
    const auto* load = dyn_cast<llvm::LoadInst>(unmasked(value));
    return isa<llvm::Argument>(load ? getUnderlyingObject(load->getPointerOperand())
                                    : unmasked(value));
  };
  const auto is_held = [&](const Value* value) {
    const auto* load = dyn_cast<llvm::LoadInst>(unmasked(value));
    return load != nullptr && body.depth_of(getUnderlyingObject(load->getPointerOperand())) > 0;
  };
  return body.any([&](const Value* value) {
    const auto* step = llvm::cast<Instruction>(value);
    const bool compares = isa<llvm::ICmpInst>(step) || step->getOpcode() == Instruction::Xor;
    return compares && bits_of(step->getOperand(0)) >= (isa<llvm::ICmpInst>(step) ? 32 : 8) &&
           llvm::any_of(step->operands(), is_sought) && llvm::any_of(step->operands(), is_held);
  });
}

// best = node->route ? node : best
bool remembers_best(const Body& body, const Recurrence& walk) {
  const auto is_of_node = [&](const Value* input) {
    const auto* field = dyn_cast<llvm::LoadInst>(bare(input));
    const Value* place = field != nullptr ? field->getPointerOperand() : input;
    if (const auto* further = dyn_cast<llvm::LoadInst>(getUnderlyingObject(place));
        further && !walk.includes(further))
      place = further->getPointerOperand();
    return walk.includes(input) ||
           (gives_a_pointer(place) &&
            comes_from(place, [&](auto source) { return walk.includes(source); }, 3));
  };
  return llvm::any_of(body.recurrences, [&](const Recurrence& other) {
    const size_t choices =
        other.count([](auto step) { return isa<llvm::PHINode, llvm::SelectInst>(step); });
    return &other != &walk && choices == other.steps.size() &&
           llvm::any_of(other.inputs, is_of_node);
  });
}

bool is_writable(const llvm::LoadInst& load) {
  const auto* table = dyn_cast<llvm::GlobalVariable>(getUnderlyingObject(load.getPointerOperand()));
  return table == nullptr || !table->isConstant();
}

// deeper = find(node->child[bit], key); return deeper ? deeper : node->route;
bool descends_by_calls(const Body& body) {
  const auto is_child = [](const Value* argument) {
    const auto* child = dyn_cast<llvm::LoadInst>(argument);
    return child != nullptr && comes_from(child->getPointerOperand(), is_bit_pick, 4);
  };
  return !body.writes_memory() && body.any([&](const Value* value) {
    const auto* call = dyn_cast<llvm::CallBase>(value);
    return call != nullptr && call->getCalledOperand() == &body.function && is_returned(call) &&
           llvm::any_of(call->args(), is_child);
  });
}

// DIR-24-8: entry = first[address >> 8]; if it says so, second[entry * 256 + (address & 0xff)].
bool has_two_levels(const Body& body) {
  constexpr size_t kSmall = 120;
  if (body.instructions.size() > kSmall) return false;
  return body.any([](const Value* value) {
    const auto* second = dyn_cast<llvm::LoadInst>(value);
    if (second == nullptr || !is_writable(*second)) return false;
    const auto is_first_level = [&](const Value* source) {
      const auto* first = dyn_cast<llvm::LoadInst>(source);
      if (first == nullptr || first->getParent() == second->getParent()) return false;
      return comes_from(
          first->getPointerOperand(),
          [&](const Value* index) {
            const uint64_t dropped = constant_operand(Instruction::LShr, index).value_or(0);
            if ((dropped != 8 && dropped != 16) || bits_of(bare(index)) != 32) return false;
            const Value* address = as(Instruction::LShr, index)->getOperand(0);
            return comes_from(second->getPointerOperand(),
                              [&](auto low) { return low == address; });
          },
          2);
    };
    return comes_from(second->getPointerOperand(), is_first_level, 7);
  });
}

// entry = groups[entry.next][address[i]], until the entry says that it is a leaf. An automaton
// goes on to the end of its text.
bool follows_indices(const Body& body, const Recurrence& walk) {
  constexpr size_t kSmall = 100;
  const auto is_of_entry = [&](const Value* source) {
    const auto* field = dyn_cast<llvm::LoadInst>(source);
    return field != nullptr &&
           (walk.includes(field) ||
            comes_from(
                field->getPointerOperand(), [&](auto entry) { return walk.includes(entry); }, 2));
  };
  if (body.instructions.size() > kSmall || walk.lookups.empty() || body.buffer_stores() > 0 ||
      walk.count(Instruction::Xor) > 0 || !llvm::all_of(walk.lookups, [](auto link) {
        return is_writable(*link) && bits_of(link) >= 16;
      })) {
    return false;
  }
  const llvm::Loop* loop = body.loops.getLoopFor(walk.lookups[0]->getParent());
  return loop != nullptr && llvm::any_of(loop->blocks(), [&](const llvm::BasicBlock* block) {
           return loop->isLoopExiting(block) &&
                  comes_from(block->getTerminator()->getOperand(0), is_of_entry, 3);
         });
}

}  // namespace

void measure_walks(const Body& body, Measures& measures) {
  for (const Recurrence& walk : body.recurrences) {
    const bool by_pointer = llvm::any_of(walk.lookups, gives_a_pointer);
    if (!walk.in_loop ||
        !(by_pointer || walk.count(follows_a_link) > 0 || follows_indices(body, walk)))
      continue;
    const bool is_tree = forks(body, walk) || walk.count(picks_a_child) > 0;
    ++measures[is_tree ? kTreeWalks : kListWalks];
    if (!is_tree) continue;
    measures[kWalksByKey] += is_steered_by(walk, is_part_of_a_key);
    measures[kRememberedNodes] += remembers_best(body, walk);
  }
  const bool descends = body.any([&](const Value* value) {
    const auto* call = dyn_cast<llvm::CallBase>(value);
    return call != nullptr && call->getCalledOperand() == &body.function && is_returned(call);
  });
  measures[kTreeWalks] += descends;
  measures[kWalksByKey] += descends && body.any([](const Value* value) {
    return is_bit_pick(value) && comes_from(value, is_from_a_parameter);
  });
}

void find_trie(const Body& body, Clues& clues) {
  for (const Recurrence& walk : body.recurrences) {
    // A decoder of Huffman codes looks up bits too, but they are part of its recurrence.
    if (!walk.in_loop || walk.steps.size() > 40) continue;
    if (walk.lookups.empty()) {
      // A function may read each step from a packed node.
      const auto takes_a_step = [](auto step) {
        return isa<llvm::CallInst>(step) && !isa<llvm::IntrinsicInst>(step);
      };
      if (walk.count(takes_a_step) > 0 && walk.count(Instruction::GetElementPtr) > 0 &&
          is_steered_by(walk, is_bit_pick))
        clues.push_back({"lpm", kHint, "walks a trie by a key's bits"});
      continue;
    }
    if (walk.count(Instruction::Xor) + walk.count(Instruction::Or) + walk.count(Instruction::Sub) >
        1)
      continue;
    const bool by_pointer = llvm::any_of(walk.lookups, gives_a_pointer);
    if (forks(body, walk) && is_steered_by(walk, is_bit_pick)) {
      const bool best = remembers_best(body, walk);
      const bool only_looks = by_pointer && !body.writes_memory() && !compares_keys(body);
      const float weight = best ? kStrong : only_looks ? kFair : kHint;
      clues.push_back({"lpm", weight,
                       best ? "walks a trie by a key's bits, and remembers the last match"
                            : "walks a trie by a key's bits"});
    }
  }
  if (descends_by_calls(body)) clues.push_back({"lpm", kFair, "descends a trie by a key's bits"});
  if (has_two_levels(body)) {
    clues.push_back(
        {"lpm", kFair,
         "indexes a table by an address's high bits, and if need be a second by its low"});
  }
}

}  // namespace offramp
