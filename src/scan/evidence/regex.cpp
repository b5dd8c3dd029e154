// Code for regular expressions either reads a pattern, and so tests for its special characters, or
// runs what a pattern was compiled to: an automaton or a little program.

#include <llvm/Analysis/ValueTracking.h>

#include "scan/evidence/body.h"

namespace offramp {
namespace {

size_t byte_comparisons(const Body& body) {
  return body.count([](const Value* value) {
    const auto* test = dyn_cast<llvm::ICmpInst>(value);
    return test != nullptr && test->isEquality() &&
           llvm::all_of(test->operands(), [](const Value* side) {
             return !constant_of(side) && is_looked_up_from(side, is_text_byte, 2);
           });
  });
}

// An alternative, a set of characters or a count.
bool reads_part_of_a_pattern(const Body& body) {
  const auto has_all = [&](std::string_view marks) {
    return body.how_many_compared(marks) == marks.size();
  };
  return llvm::any_of(std::array{"|)", "]-", "]^", ",}", "^$"}, has_all);
}

// while (*text) if (match(pattern, text++)) return true;
bool retries_a_star(const Body& body) {
  const auto moves = [&](const Value* argument) {
    return argument->getType()->isPointerTy() && is_indexed(argument);
  };
  return !body.writes_memory() && body.any([&](const Value* value) {
    const auto* call = dyn_cast<llvm::CallBase>(value);
    return call != nullptr && call->getCalledOperand() == &body.function && !call->use_empty() &&
           call->arg_size() >= 2 && body.depth_of(call) > 0 && llvm::any_of(call->args(), moves);
  });
}

// Whether it answers with strncmp(), strstr() or their like, given two texts.
bool compares_pieces(const Body& body) {
  const auto is_pointer = [](const Value* value) {
    return value->getType()->isPointerTy() && !isa<llvm::Constant>(value);
  };
  return body.function.getReturnType()->isIntegerTy() && body.function.arg_size() - 2 <= 2 &&
         body.count([&](const Value* value) {
           const auto* call = dyn_cast<llvm::CallBase>(value);
           return call != nullptr && call->arg_size() <= 3 &&
                  llvm::count_if(call->args(), is_pointer) == 2 &&
                  llvm::any_of(call->users(), llvm::IsaPred<llvm::ICmpInst>);
         }) >= 2;
}

// What quotes a text for use in a pattern tests for the same characters.
bool escapes(const Body& body) {
  return body.loops.getLoopsInPreorder().size() <= 2 && body.any([](const Value* value) {
    const auto* store = dyn_cast<llvm::StoreInst>(value);
    return store != nullptr && constant_of(store->getValueOperand()) == '\\';
  });
}

void find_pattern_reader(const Body& body, Clues& clues) {
  // Shells, calculators and printf test for some of the same characters, but for these as well. A
  // switch over many numbers holds them all by chance.
  const size_t foreign =
      body.how_many_compared(";&\"'%/`#@~<>= ") + body.how_many_compared("1234") / 2;
  const size_t special = body.how_many_compared(".^$[?+|\\({");
  if (!body.literals.compared['*']) {
    if (foreign <= 1 && reads_part_of_a_pattern(body))
      clues.push_back({"regex", kTrace, "tests for the characters of a pattern's groups or sets"});
    return;
  }
  if (escapes(body)) return;
  if (foreign <= special + 2 && retries_a_star(body)) {
    return clues.push_back(
        {"regex", kFair, "tries the rest of a pattern at each place that a * may reach"});
  }
  if (foreign > special / 2) {
    // The extensions of Perl's syntax use most punctuation.
    if (special >= 8)
      clues.push_back(
          {"regex", kHint, "tests for most special characters of a regular expression"});
    return;
  }

  const bool compares_text = byte_comparisons(body) > 0 || body.literals.calls_itself;
  if (body.how_many_compared(".?") > 0 && body.repeats && compares_text) {
    clues.push_back({"regex", kFair, "matches text against a pattern with wildcards and *"});
  } else if (special >= 4 && body.how_many_compared("+?") > 0 &&
             body.how_many_compared("^|.") > 0) {
    clues.push_back({"regex", kFair, "tests for the special characters of a regular expression"});
  } else if (special >= 2 && body.how_many_compared(".?") > 0) {
    clues.push_back({"regex", kHint, "tests for the repetition operators of a regular expression"});
  } else if (foreign <= 1 &&
             ((body.repeats && byte_comparisons(body) > 0) || compares_pieces(body))) {
    clues.push_back({"regex", kHint, "matches text against a pattern with *"});
  }
}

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
                      return bare(value) == lookup;
                    });
           }) > 0;
  };
  return cycle.in_loop && cycle.steps.size() < 24 && cycle.count(Instruction::Xor) == 0 &&
         cycle.count(Instruction::Add) <= 1 && llvm::any_of(cycle.lookups, is_transition);
}

// active = (active << 1 | 1) & allowed[byte], with a bit for each state.
bool is_automaton_in_bits(const Recurrence& cycle) {
  const auto is_allowed = [](const Value* input) {
    const auto* set = dyn_cast<llvm::LoadInst>(bare(input));
    return set != nullptr && comes_from(set->getPointerOperand(), is_text_byte, 1);
  };
  return cycle.in_loop && cycle.lookups.empty() && cycle.count(Instruction::Xor) == 0 &&
         cycle.count([](auto step) { return constant_operand(Instruction::Shl, step) == 1; }) > 0 &&
         cycle.count(Instruction::And) > 0 && llvm::any_of(cycle.inputs, is_allowed);
}

// The state that a step is taken from, in next[state][letter], state->next[letter] or
// step(state, letter).
bool steps_from(const Value* step, ValueTest is_state) {
  if (const auto* call = dyn_cast<llvm::CallInst>(step)) {
    const auto is_letter = [](const Value* argument) {
      return argument->getType()->isIntegerTy() && !constant_of(argument);
    };
    return call->arg_size() <= 3 && llvm::any_of(call->args(), is_letter) &&
           llvm::any_of(call->args(),
                        [&](const Value* from) { return comes_from(from, is_state, 1); });
  }
  const auto* load = dyn_cast<llvm::LoadInst>(step);
  const auto* slot = load ? dyn_cast<llvm::GetElementPtrInst>(load->getPointerOperand()) : nullptr;
  return slot != nullptr && !slot->hasAllConstantIndices() &&
         !is_state(bare(slot->getOperand(slot->getNumOperands() - 1))) &&
         comes_from(slot, is_state, 3);
}

// while (!step(state, letter)) state = state->failure; Aho and Corasick's search does that, and so
// does the making of its links. A search of a list wants the entry, and not where it leads.
bool follows_failure_links(const Body& body, const Value* value) {
  const auto* state = dyn_cast<llvm::PHINode>(value);
  if (state == nullptr || !body.loops.isLoopHeader(state->getParent())) return false;
  const llvm::Loop* loop = body.loops.getLoopFor(state->getParent());
  const auto is_state = [&](const Value* other) { return other == state; };
  const auto is_link = [&](const Value* next) {
    const auto* link = dyn_cast<llvm::LoadInst>(next);
    return link != nullptr && link->getType() == state->getType() &&
           comes_from(link->getPointerOperand(), is_state, 2) && !steps_from(link, is_state);
  };
  const auto is_tried = [&](const Value* step) {
    const auto is_tested = [](const llvm::Use& use) { return isa<llvm::ICmpInst>(use.getUser()); };
    return step->getType()->isPointerTy() == state->getType()->isPointerTy() &&
           steps_from(step, is_state) && flows_to(step, is_tested) &&
           loop->contains(llvm::cast<Instruction>(step));
  };
  return loop->isInnermost() && loop->getNumBlocks() <= 6 &&
         llvm::any_of(state->incoming_values(),
                      [&](const llvm::Use& next) {
                        return loop->contains(state->getIncomingBlock(next)) &&
                               comes_from(next, is_link, 2);
                      }) &&
         body.any(is_tried);
}

// The same in one loop: state = step(state, letter), or where there is none, state->failure.
bool steps_or_falls_back(const Recurrence& walk) {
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
           llvm::any_of(link->users(), llvm::IsaPred<llvm::PHINode, llvm::SelectInst>);
  };
  return walk.in_loop && walk.steps.size() <= 30 && walk.count(takes_a_letter) > 0 &&
         llvm::any_of(walk.lookups, is_failure);
}

// A switch on an instruction's code, among whose cases a byte of text is compared.
bool interprets(const Body& body) {
  const bool tests_text = byte_comparisons(body) > 0 || body.any([](const Value* value) {
    return constant_operand(Instruction::ICmp, value) == '\n' &&
           is_text_byte(as(Instruction::ICmp, value)->getOperand(0));
  });
  // A protocol's options are parsed much the same way, but with messages.
  const size_t messages = body.count([](const Value* value) {
    llvm::StringRef text;
    const auto* call = dyn_cast<llvm::CallBase>(value);
    return call != nullptr && !call->doesNotReturn() &&
           llvm::any_of(call->args(), [&](const Value* argument) {
             return argument->getType()->isPointerTy() && getConstantStringInfo(argument, text);
           });
  });
  return body.repeats && tests_text && messages < 3 && body.any([](const Value* value) {
    const auto* choice = dyn_cast<llvm::SwitchInst>(value);
    return choice != nullptr && choice->getNumCases() >= 3 &&
           comes_from(choice->getCondition(), llvm::IsaPred<llvm::LoadInst>, 1) &&
           llvm::count_if(choice->cases(), [](const auto& label) {
             return label.getCaseValue()->getLimitedValue() < '\t';
           }) >= 2;
  });
}

// set[c >> 3] & (1 << (c & 7)), for a byte of text.
bool tests_a_set(const Value* value) {
  const Instruction* place = as(Instruction::LShr, value);
  const uint64_t dropped = constant_operand(Instruction::LShr, value).value_or(0);
  return (dropped == 3 || dropped == 5) && is_text_byte(place->getOperand(0)) &&
         llvm::any_of(place->getOperand(0)->users(), [&](const Value* user) {
           return constant_operand(Instruction::And, user) == (1U << dropped) - 1;
         });
}

}  // namespace

void find_regex(const Body& body, Clues& clues) {
  find_pattern_reader(body, clues);
  // An encoder has a table of states too, but writes as it goes.
  if (llvm::any_of(body.recurrences, [&](auto& cycle) { return is_automaton(body, cycle); })) {
    clues.push_back({"regex", body.buffer_stores() > 1 ? kHint : kFair,
                     "steps an automaton through a table by state and byte"});
  }
  if (llvm::any_of(body.recurrences, is_automaton_in_bits))
    clues.push_back(
        {"regex", kFair, "shifts a word of states, and keeps those that a byte allows"});
  if (body.any([&](auto value) { return follows_failure_links(body, value); })) {
    const bool tries_again = body.any([&](const Value* value) {
      return body.depth_of(value) >= 2 && follows_failure_links(body, value);
    });
    clues.push_back({"regex", tries_again ? kFair : kTrace,
                     "falls back along links until a state has a step for a byte"});
  } else if (llvm::any_of(body.recurrences, steps_or_falls_back)) {
    clues.push_back({"regex", kHint, "steps from a state by a byte, or else along its other link"});
  }
  if (body.any(tests_a_set))
    clues.push_back({"regex", kTrace, "looks a byte of text up in a set of characters"});
  if (interprets(body)) {
    clues.push_back({"regex", body.literals.calls_itself ? kHint + kTrace : kHint,
                     "interprets a program whose steps compare bytes of text"});
  }
}

}  // namespace offramp
