// A trie's look-up goes from node to node, and the key's next bits choose each step. It finds the
// longest prefix if it remembers the last route that it passed.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GlobalVariable.h>

#include "scan/evidence/body.h"

namespace offramp {
namespace {

bool is_steered_by(const Recurrence& walk, ValueTest test) {
  return walk.count(test) > 0 || llvm::any_of(walk.inputs, [&](const Value* input) {
           return is_looked_up_from(input, test, 6);
         });
}

// A key is handed in. The bits in a global variable are those of a stream.
bool is_bit_of_a_key(const Value* value) {
  const auto is_global = [](const Value* source) {
    return llvm::isa_and_present<llvm::GlobalVariable>(getLoadStorePointerOperand(source));
  };
  return is_bit_pick(value) && !comes_from(value, is_global, 2);
}

bool gives_a_pointer(const Value* value) { return value->getType()->isPointerTy(); }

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

// best = node->route ? node : best, or if (node->route) *best = node->route;
bool remembers_best(const Body& body, const Recurrence& walk) {
  const auto is_of_node = [&](const Value* input) {
    const auto is_on_walk = [&](const Value* source) { return walk.includes(source); };
    const auto* field = dyn_cast<llvm::LoadInst>(bare(input));
    return bits_of(input) != 1 && body.depth_of(input) > 0 &&
           is_looked_up_from(field ? field->getPointerOperand() : input, is_on_walk);
  };
  const auto hands_out = [&](const Value* value) {
    const auto* store = dyn_cast<llvm::StoreInst>(value);
    return store != nullptr && body.depth_of(store) > 0 && is_datum(store->getValueOperand()) &&
           is_of_node(store->getValueOperand()) && isa<llvm::Argument>(store->getPointerOperand());
  };
  return body.any(hands_out) || llvm::any_of(body.recurrences, [&](const Recurrence& other) {
           return &other != &walk && other.only_chooses() && llvm::any_of(other.inputs, is_of_node);
         });
}

bool is_writable(const llvm::LoadInst& load) {
  const auto* table = dyn_cast<llvm::GlobalVariable>(getUnderlyingObject(load.getPointerOperand()));
  return table == nullptr || !table->isConstant();
}

// deeper = find(node->child[bit], key << 1); return deeper ? deeper : node->route;
void measure_descent(const Body& body, Measures& measures) {
  const auto is_child = [](const Value* argument) {
    const auto* child = dyn_cast<llvm::LoadInst>(argument);
    return child != nullptr && comes_from(child->getPointerOperand(), is_bit_pick, 4);
  };
  const auto is_rest_of_key = [](const Value* argument) {
    return is_shift(bare(argument)) &&
           is_from_a_parameter(llvm::cast<Instruction>(bare(argument))->getOperand(0));
  };
  const auto descends_with = [&](ValueTest test) {
    return body.any([&](const Value* value) {
      const auto* call = dyn_cast<llvm::CallBase>(value);
      return call != nullptr && call->getCalledOperand() == &body.function && is_returned(call) &&
             llvm::any_of(call->args(), test);
    });
  };
  if (!body.literals.calls_itself || !descends_with([](auto) { return true; })) return;
  const bool by_bits = descends_with(is_child) || (descends_with(is_rest_of_key) &&
                                                   descends_with(llvm::IsaPred<llvm::LoadInst>));
  const bool by_digits =
      body.has_literal('0') && descends_with([](const Value* child) {
        return isa<llvm::LoadInst>(child) && is_looked_up_from(child, is_text_byte);
      });
  ++measures[kTreeWalks];
  measures[kWalksByBits] += by_bits;
  measures[kWalksByDigits] += by_digits;
  measures[kWalksByKey] += by_bits || by_digits || body.any([](const Value* value) {
    return is_bit_pick(value) && comes_from(value, is_from_a_parameter);
  });
}

// Whether one index is from the top of an address, and the other from further down.
bool split_an_address(const Value* first, const Value* second) {
  const auto is_top = [&](const Value* index) {
    if (const uint64_t dropped = constant_operand(Instruction::LShr, index).value_or(0);
        dropped > 0) {
      const Value* address = as(Instruction::LShr, index)->getOperand(0);
      return dropped % 4 == 0 && dropped >= 8 && dropped != 12 && bits_of(address) == 32 &&
             comes_from(second, [&](auto low) { return low == address; });
    }
    const auto is_later_byte = [&](const Value* low) {
      return is_text_byte(low) && low != index &&
             getUnderlyingObject(as_field(unmasked(low))->getPointerOperand()) ==
                 as_field(index)->getPointerOperand();
    };
    return isa<llvm::LoadInst>(index) && bits_of(index) == 8 &&
           comes_from(second, is_later_byte, 3);
  };
  return comes_from(first, is_top, 3);
}

// DIR-24-8: entry = first[address >> 8]; if it says so, second[entry * 256 + (address & 0xff)].
bool has_two_levels(const Body& body) {
  constexpr size_t kSmall = 120;
  if (body.instructions.size() > kSmall) return false;
  return body.any([](const Value* value) {
    const auto* second = dyn_cast<llvm::LoadInst>(value);
    const auto is_answer = [](const llvm::Use& use) {
      return isa<llvm::ReturnInst, llvm::StoreInst>(use.getUser());
    };
    if (second == nullptr || !is_writable(*second) || !flows_to(second, is_answer)) return false;
    const auto is_first_level = [&](const Value* source) {
      const auto* first = dyn_cast<llvm::LoadInst>(source);
      return first != nullptr && is_writable(*first) && first->getParent() != second->getParent() &&
             bits_of(first) != 8 && is_indexed(first->getPointerOperand()) &&
             split_an_address(first->getPointerOperand(), second->getPointerOperand());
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

// node = read_number(records + node * size + (bit ? half : 0)), in a file's image.
bool follows_packed_links(const Body& body, const Recurrence& walk) {
  const auto is_of_key = [&](const Value* value) {
    return is_bit_of_a_key(value) && !walk.includes(value);
  };
  return !walk.lookups.empty() && walk.count(Instruction::Xor) == 0 && body.buffer_stores() == 0 &&
         llvm::all_of(walk.lookups, [](auto link) { return is_writable(*link); }) &&
         is_steered_by(walk, is_of_key);
}

// node = read_link(records + node * size, bit)
bool reads_links_by_calls(const Recurrence& walk) {
  const auto takes_a_step = [](const Value* step) {
    return isa<llvm::CallInst>(step) && !isa<llvm::IntrinsicInst>(step);
  };
  return walk.lookups.empty() && walk.count(takes_a_step) > 0 &&
         walk.count(Instruction::GetElementPtr) > 0 && is_steered_by(walk, is_bit_pick);
}

// A decoder of Huffman codes looks up bits too, but they are part of its recurrence.
bool is_steered_by_bits(const Recurrence& walk) {
  const size_t mixes =
      walk.count(Instruction::Xor) + walk.count(Instruction::Or) + walk.count(Instruction::Sub);
  return walk.steps.size() <= 40 && mixes <= 1 && is_steered_by(walk, is_bit_of_a_key);
}

void measure_walk(const Body& body, const Recurrence& walk, Measures& measures) {
  const bool follows_links = llvm::any_of(walk.lookups, gives_a_pointer) ||
                             walk.count(follows_a_link) > 0 || follows_indices(body, walk) ||
                             follows_packed_links(body, walk) || reads_links_by_calls(walk);
  if (!follows_links) return;
  const bool is_tree = forks(body, walk) || walk.count(picks_a_child) > 0;
  ++measures[is_tree ? kTreeWalks : kListWalks];
  if (!is_tree) return;
  const bool by_key = is_steered_by(walk, is_part_of_a_key);
  measures[kWalksByKey] += by_key;
  measures[kWalksByBits] += is_steered_by_bits(walk) || follows_packed_links(body, walk) ||
                            is_steered_by(walk, is_nibble);
  measures[kWalksByDigits] += by_key && body.has_literal('0');
  measures[kRememberedNodes] += remembers_best(body, walk);
}

}  // namespace

bool forks(const Body& body, const Recurrence& walk) {
  const auto is_choice = [&](const Value* address) {
    const auto* step = dyn_cast<llvm::GetElementPtrInst>(address);
    const auto* join = dyn_cast<llvm::PHINode>(address);
    // The bucket in which a chain starts is no choice on the way.
    if (body.depth_of(address) == 0) return false;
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

void measure_walks(const Body& body, Measures& measures) {
  for (const Recurrence& walk : body.recurrences) {
    if (walk.in_loop) measure_walk(body, walk, measures);
  }
  measure_descent(body, measures);
  measures[kWholeKeyTests] = measures[kTreeWalks] > 0 && compares_keys(body);
}

void find_two_levels(const Body& body, Clues& clues) {
  if (has_two_levels(body)) {
    clues.push_back(
        {"lpm", kFair,
         "indexes a table by an address's high bits, and if need be a second by its low"});
  }
}

}  // namespace offramp
