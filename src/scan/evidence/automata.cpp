// An automaton steps from state to state by the bytes of a text: through a table, with a bit for
// each state, or along Aho and Corasick's failure links.

#include "scan/evidence/body.h"

namespace offramp {
namespace {

// state = next[state][byte]
bool is_automaton(const Body& body, const Recurrence& cycle) {
  const auto is_symbol = [&](const Value* source) {
    const auto* load = dyn_cast<llvm::LoadInst>(source);
    return load != nullptr && bits_of(load) == 8 && !cycle.includes(load) &&
           is_indexed(load->getPointerOperand()) && body.depth_of(load) > 0;
  };
  const auto is_state = [&](const Value* source) {
    return cycle.includes(source) && isa<llvm::PHINode>(source) && source->getType()->isIntegerTy();
  };
  const auto is_transition = [&](const llvm::LoadInst* lookup) {
    const Value* address = lookup->getPointerOperand();
    return lookup->getType()->isIntegerTy() && is_looked_up_from(address, is_symbol) &&
           is_looked_up_from(address, is_state) && cycle.count([&](const Value* step) {
             const auto* next = dyn_cast<llvm::PHINode>(step);
             return next != nullptr && llvm::any_of(next->incoming_values(), [&](auto& value) {
                      const Instruction* without_flags = as(Instruction::And, value);
                      return bare(without_flags ? without_flags->getOperand(0) : value) == lookup;
                    });
           }) > 0;
  };
  // Tries and Huffman's trees are walked by bits or digits.
  const auto is_digit = [](const Value* source) {
    const uint64_t mask = constant_operand(Instruction::And, source).value_or(0xff);
    return mask < 16 ||
           uint8_t(constant_operand(Instruction::Add, source).value_or(0)) == uint8_t(-'0');
  };
  const auto has_digit = [&](const Value* input) { return comes_from(input, is_digit, 2); };
  return cycle.in_loop && cycle.steps.size() < 24 && cycle.count(Instruction::Xor) == 0 &&
         llvm::none_of(cycle.inputs, has_digit) && cycle.count(Instruction::Add) <= 1 &&
         llvm::any_of(cycle.lookups, is_transition);
}

// active = (active << 1 | 1) & allowed[byte], with a bit for each state. The shift may go either
// way, and with the bits inverted it is active << 1 | forbidden[byte].
bool is_automaton_in_bits(const Recurrence& cycle) {
  const auto is_allowed = [](const Value* input) {
    const auto* set = dyn_cast<llvm::LoadInst>(bare(input));
    return set != nullptr && bits_of(set) >= 16 &&
           comes_from(set->getPointerOperand(), is_text_byte, 2);
  };
  const auto advances = [](const Value* step) {
    return is_shift(step) && constant_of(llvm::cast<Instruction>(step)->getOperand(1)) == 1;
  };
  const auto filters = [&](const Value* step) {
    return (as(Instruction::And, step) == step || as(Instruction::Or, step) == step) &&
           llvm::any_of(llvm::cast<Instruction>(step)->operands(), is_allowed);
  };
  return cycle.in_loop && cycle.lookups.empty() && cycle.count(Instruction::Xor) == 0 &&
         cycle.count(advances) > 0 && cycle.count(filters) > 0;
}

// The state in next[state] or in state->next.
const Value* row_of(const Value* address) {
  const auto* step = dyn_cast<llvm::GetElementPtrInst>(address);
  if (step == nullptr) return bare(address);
  const Value* index = step->getOperand(step->getNumOperands() - 1);
  return constant_of(index) ? row_of(step->getPointerOperand()) : bare(index);
}

// The state that a step is taken from, in next[state][letter], state->next[letter] or
// step(state, letter).
bool steps_from(const Value* step, ValueTest is_state) {
  if (const auto* call = dyn_cast<llvm::CallBase>(step)) {
    const auto is_letter = [](const Value* argument) {
      return argument->getType()->isIntegerTy() && !constant_of(argument);
    };
    return call->arg_size() <= 3 && llvm::any_of(call->args(), is_letter) &&
           llvm::any_of(call->args(),
                        [&](const Value* from) { return comes_from(from, is_state, 1); });
  }
  const auto* load = dyn_cast<llvm::LoadInst>(step);
  const auto* slot = load ? dyn_cast<llvm::GetElementPtrInst>(load->getPointerOperand()) : nullptr;
  // Climbing a tree looks alike, but there each node tells its place in its parent.
  const auto is_own = [&](const Value* letter) {
    const Value* field = getLoadStorePointerOperand(letter);
    return is_state(letter) ||
           (field != nullptr && !is_text_byte(letter) && is_state(row_of(field)));
  };
  return slot != nullptr && !slot->hasAllConstantIndices() && !is_own(row_of(slot)) &&
         comes_from(slot, is_state, 3);
}

// while (!step(state, letter)) state = state->failure; Aho and Corasick's search does that, and so
// does the making of its links. A search of a list wants the entry, and not where it leads.
bool follows_failure_links(const Body& body, const Value* state) {
  if (!isa<llvm::PHINode, llvm::LoadInst>(state)) return false;
  const llvm::BasicBlock* header = llvm::cast<Instruction>(state)->getParent();
  if (!body.loops.isLoopHeader(header)) return false;
  const llvm::Loop* loop = body.loops.getLoopFor(header);
  const auto is_state = [&](const Value* other) { return other == state; };
  const auto is_link = [&](const Value* next) {
    const auto* link = dyn_cast<llvm::LoadInst>(next);
    return link != nullptr && link->getType() == state->getType() &&
           row_of(link->getPointerOperand()) == state;
  };
  // Where the first state is read from a link too, the loop carries the place of the link.
  const auto falls_back = [&](const llvm::PHINode& round) {
    const Value* place = getLoadStorePointerOperand(state);
    return (place ? row_of(place) : state) == &round &&
           llvm::any_of(round.incoming_values(), [&](const llvm::Use& next) {
             return loop->contains(round.getIncomingBlock(next)) &&
                    (place ? row_of(next) == state : comes_from(next, is_link, 2));
           });
  };
  const auto is_tried = [&](const Instruction& step) {
    const auto is_tested = [](const llvm::Use& use) { return isa<llvm::ICmpInst>(use.getUser()); };
    return step.getType()->isPointerTy() == state->getType()->isPointerTy() &&
           steps_from(&step, is_state) && flows_to(&step, is_tested);
  };
  const auto has = [&](auto test) {
    return llvm::any_of(loop->blocks(), [&](auto* block) { return llvm::any_of(*block, test); });
  };
  return loop->isInnermost() && loop->getNumBlocks() <= 6 &&
         llvm::any_of(header->phis(), falls_back) && has(is_tried) &&
         !has(llvm::IsaPred<llvm::StoreInst>);
}

// next[state][letter] = next[failure[state]][letter], which spares the search those links.
bool borrows_a_step(const Body& body, const Value* value) {
  const auto* slot = dyn_cast<llvm::GetElementPtrInst>(value);
  if (slot == nullptr || body.depth_of(slot) < 2) return false;
  const Value* letter = slot->getOperand(slot->getNumOperands() - 1);
  if (!isa<llvm::PHINode>(bare(letter))) return false;
  const auto* failure = dyn_cast<llvm::LoadInst>(row_of(slot->getPointerOperand()));
  const Value* state = failure ? row_of(failure->getPointerOperand()) : nullptr;
  if (state == nullptr || body.depth_of(state) == 0 || !isa<llvm::LoadInst, llvm::CallBase>(state))
    return false;
  const auto is_handed_on = [](const llvm::User* step) {
    return isa<llvm::LoadInst>(step) && llvm::any_of(step->users(), llvm::IsaPred<llvm::StoreInst>);
  };
  const auto is_own_step = [&](const llvm::User* other) {
    return isa<llvm::GetElementPtrInst>(other) && row_of(other->getOperand(0)) == state;
  };
  const auto indexes_own_step = [&](const llvm::User* user) {
    return is_own_step(user) ||
           (isa<llvm::CastInst>(user) && llvm::any_of(user->users(), is_own_step));
  };
  return llvm::any_of(slot->users(), is_handed_on) &&
         llvm::any_of(bare(letter)->users(), indexes_own_step);
}

// Whether `other` is done only where the step has given a null pointer.
bool is_fallback_of(const Body& body, const Value* step, const Instruction& other) {
  return llvm::any_of(step->users(), [&](const llvm::User* user) {
    const auto* test = dyn_cast<llvm::ICmpInst>(user);
    if (test == nullptr || !isa<llvm::ConstantPointerNull>(test->getOperand(1))) return false;
    return llvm::any_of(test->users(), [&](const llvm::User* choice) {
      const auto* branch = dyn_cast<llvm::BranchInst>(choice);
      return branch != nullptr &&
             body.dominators.dominates(
                 {branch->getParent(), branch->getSuccessor(test->getPredicate() == test->ICMP_NE)},
                 other.getParent());
    });
  });
}

// The same in one loop: state = step(state, letter), or where there is none, state->failure.
bool steps_or_falls_back(const Body& body, const Recurrence& walk) {
  const auto is_state = [&](const Value* value) {
    return isa<llvm::PHINode>(value) && walk.includes(value);
  };
  const auto takes_a_letter = [&](const Value* step) {
    return steps_from(step, is_state) &&
           llvm::any_of(llvm::cast<Instruction>(step)->operands(), [](const Value* operand) {
             return is_looked_up_from(operand, is_text_byte, 3);
           });
  };
  const auto is_failure = [&](const llvm::LoadInst* link) {
    return link->getType()->isPointerTy() &&
           is_state(link->getPointerOperand()->stripInBoundsConstantOffsets()) &&
           llvm::any_of(link->users(), llvm::IsaPred<llvm::PHINode, llvm::SelectInst>) &&
           walk.count([&](const Value* step) {
             return takes_a_letter(step) && is_fallback_of(body, step, *link);
           }) > 0;
  };
  return walk.in_loop && walk.steps.size() <= 30 && llvm::any_of(walk.lookups, is_failure);
}

}  // namespace

void find_automata(const Body& body, Clues& clues) {
  // An encoder has a table of states too, but writes as it goes.
  if (llvm::any_of(body.recurrences, [&](auto& cycle) { return is_automaton(body, cycle); })) {
    clues.push_back({"regex", body.buffer_stores() > 1 ? kHint : kFair,
                     "steps an automaton through a table by state and byte"});
  }
  if (llvm::any_of(body.recurrences, is_automaton_in_bits))
    clues.push_back(
        {"regex", kFair, "shifts a word of states, and keeps those that a byte allows"});
  unsigned depth = 0;  // Of the deepest loop that falls back.
  for (const Value* value : body.instructions) {
    if (follows_failure_links(body, value)) depth = std::max(depth, body.depth_of(value));
  }
  const bool tries_again = depth >= 2;
  if (!tries_again &&
      llvm::any_of(body.recurrences, [&](auto& walk) { return steps_or_falls_back(body, walk); })) {
    clues.push_back({"regex", kFair, "steps from a state by a byte, or else along its other link"});
  } else if (depth > 0) {
    clues.push_back({"regex", tries_again ? kFair : kTrace,
                     "falls back along links until a state has a step for a byte"});
  }
  if (body.any([&](auto value) { return borrows_a_step(body, value); }))
    clues.push_back({"regex", kFair, "gives a state the steps of the one that it falls back to"});
}

}  // namespace offramp
