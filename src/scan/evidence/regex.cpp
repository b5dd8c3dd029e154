// Code for regular expressions either reads a pattern, and so tests for its special characters, or
// runs what a pattern was compiled to: an automaton or a little program.

#include <llvm/Analysis/ValueTracking.h>

#include "scan/evidence/body.h"

namespace offramp {
namespace {

size_t how_many_of(const Body& body, std::string_view characters) {
  return llvm::count_if(characters, [&](char letter) { return body.literals.compared[letter]; });
}

bool is_text_byte(const Value* value) {
  return isa<llvm::LoadInst>(unmasked(value)) && bits_of(unmasked(value)) == 8;
}

size_t byte_comparisons(const Body& body) {
  return body.count([](const Value* value) {
    const auto* test = dyn_cast<llvm::ICmpInst>(value);
    return test != nullptr && test->isEquality() &&
           llvm::all_of(test->operands(), [](const Value* side) {
             return !constant_of(side) && comes_from(side, is_text_byte, 1);
           });
  });
}

void find_pattern_reader(const Body& body, Clues& clues) {
  // Shells, calculators and printf test for some of the same characters, but for these as well. A
  // switch over many numbers holds them all by chance.
  const size_t foreign = how_many_of(body, ";&\"'%/`#@~<>= 1234");
  const size_t special = how_many_of(body, ".^$[?+|\\({");
  if (!body.literals.compared['*']) return;
  if (foreign > special / 2) {
    // The extensions of Perl's syntax use most punctuation.
    if (special >= 8)
      clues.push_back(
          {"regex", kHint, "tests for most special characters of a regular expression"});
    return;
  }

  const bool repeats = !body.loops.empty() || body.literals.calls_itself;
  const bool compares_text = byte_comparisons(body) > 0 || body.literals.calls_itself;
  if (how_many_of(body, ".?") > 0 && repeats && compares_text) {
    clues.push_back({"regex", kFair, "matches text against a pattern with wildcards and *"});
  } else if (special >= 4 && how_many_of(body, "+?") > 0 && how_many_of(body, "^|.") > 0) {
    clues.push_back({"regex", kFair, "tests for the special characters of a regular expression"});
  } else if (special >= 2 && how_many_of(body, ".?") > 0) {
    clues.push_back({"regex", kHint, "tests for the repetition operators of a regular expression"});
  }
}

// state = next[state][byte]
bool is_automaton(const Recurrence& cycle) {
  const auto is_symbol = [](const Value* source) {
    const auto* load = dyn_cast<llvm::LoadInst>(source);
    return load != nullptr && bits_of(load) == 8 && is_indexed(load->getPointerOperand());
  };
  const auto is_transition = [&](const llvm::LoadInst* lookup) {
    const Value* address = lookup->getPointerOperand();
    return lookup->getType()->isIntegerTy() &&
           comes_from(
               address, [&](auto source) { return !cycle.includes(source) && is_symbol(source); },
               3) &&
           comes_from(
               address,
               [&](auto source) { return cycle.includes(source) && isa<llvm::PHINode>(source); },
               4) &&
           llvm::any_of(lookup->users(),
                        [](auto user) { return isa<llvm::PHINode, llvm::CastInst>(user); });
  };
  return cycle.in_loop && cycle.steps.size() < 16 && cycle.count(Instruction::Xor) == 0 &&
         cycle.count(Instruction::And) + cycle.count(Instruction::Add) <= 1 &&
         llvm::any_of(cycle.lookups, is_transition);
}

// A switch on an instruction's code, among whose cases a byte of text is compared.
bool interprets(const Body& body) {
  return (!body.loops.empty() || body.literals.calls_itself) && byte_comparisons(body) > 0 &&
         body.any([](const Value* value) {
           const auto* choice = dyn_cast<llvm::SwitchInst>(value);
           return choice != nullptr && choice->getNumCases() >= 3 &&
                  isa<llvm::LoadInst>(unmasked(choice->getCondition())) &&
                  llvm::any_of(choice->cases(), [](const auto& label) {
                    return label.getCaseValue()->getLimitedValue() - 1 < 8;
                  });
         });
}

}  // namespace

void find_regex(const Body& body, Clues& clues) {
  find_pattern_reader(body, clues);
  if (llvm::any_of(body.recurrences, is_automaton)) {
    clues.push_back({"regex", kFair, "steps an automaton through a table by state and byte"});
  }
  if (interprets(body)) {
    clues.push_back({"regex", body.literals.calls_itself ? kHint + kTrace : kHint,
                     "interprets a program whose steps compare bytes of text"});
  }
}

}  // namespace offramp
