// Code for regular expressions either reads a pattern, and so tests for its special characters, or
// runs what a pattern was compiled to: a little program, or an automaton as in automata.cpp.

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

// Whether it treats a * just as it does a [, and so only asks whether a character is special.
bool lumps_specials_together(const Body& body) {
  bool lumps = false;
  for (const Instruction* step : body.instructions) {
    if (constant_operand(Instruction::ICmp, step) == '*') return false;
    if (const auto* choice = dyn_cast<llvm::SwitchInst>(step)) {
      const auto target_of = [&](char mark) {
        auto* type = llvm::cast<llvm::IntegerType>(choice->getCondition()->getType());
        return choice->findCaseValue(llvm::ConstantInt::get(type, mark))->getCaseSuccessor();
      };
      if (bits_of(choice->getCondition()) < 8 || target_of('*') == choice->getDefaultDest())
        continue;
      if (target_of('*') != target_of('[') && target_of('*') != target_of('(')) return false;
      lumps = true;
    } else if (const auto* call = dyn_cast<llvm::CallBase>(step)) {
      for (const Value* argument : call->args()) {
        llvm::StringRef marks;
        lumps |= argument->getType()->isPointerTy() && getConstantStringInfo(argument, marks) &&
                 marks.contains('*') && marks.contains('[');
      }
    }
  }
  // A pattern's reader does that after a backslash, but also knows \n, \t or \d.
  return lumps && body.how_many_compared("nrtdswDSW") < 2;
}

// SQL's LIKE, MQTT's topics and masks of file names have wildcards too, and a caller may name its
// own.
bool has_other_wildcards(const Body& body) {
  const auto has_only = [&](std::string_view marks) {
    return body.how_many_compared(marks) == marks.size() &&
           body.how_many_compared("!\"#%&'()+,-./:;<=>?@_`|~ \t\n") <= marks.size() + 1;
  };
  const bool retries = body.function.getReturnType()->isIntegerTy() && retries_a_star(body);
  return body.repeats && body.buffer_stores() == 0 &&
         (has_only("%_")
              ? retries || byte_comparisons(body) > 0
              : byte_comparisons(body) > 0 && (retries || has_only("+#/") || has_only("?")));
}

void find_pattern_reader(const Body& body, Clues& clues) {
  // Shells, calculators and printf test for some of the same characters, but for these as well. A
  // switch over many numbers holds them all by chance.
  const size_t foreign =
      body.how_many_compared(";&\"'%/`#@~<>= ") + body.how_many_compared("1234") / 2;
  const size_t special = body.how_many_compared(".^$[?+|\\({");
  if (!body.literals.compared['*']) {
    if (has_other_wildcards(body))
      clues.push_back(
          {"regex", kFair, "compares text with a pattern that has wildcards other than *"});
    if (foreign <= 1 && reads_part_of_a_pattern(body))
      clues.push_back({"regex", kTrace, "tests for the characters of a pattern's groups or sets"});
    return;
  }
  if (escapes(body) || (byte_comparisons(body) == 0 && lumps_specials_together(body))) return;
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

// A switch on an instruction's code, among whose cases a byte of text is compared.
bool interprets(const Body& body) {
  const bool tests_text = byte_comparisons(body) > 0 || body.any([](const Value* value) {
    return constant_operand(Instruction::ICmp, value) == '\n' &&
           is_text_byte(as(Instruction::ICmp, value)->getOperand(0));
  });
  return body.repeats && tests_text && body.any([](const Value* value) {
    const auto* choice = dyn_cast<llvm::SwitchInst>(value);
    return choice != nullptr && choice->getNumCases() >= 3 &&
           comes_from(choice->getCondition(), llvm::IsaPred<llvm::LoadInst>, 1) &&
           llvm::count_if(choice->cases(), [](const auto& label) {
             return label.getCaseValue()->getLimitedValue() < '\t';
           }) >= 2;
  });
}

// What the value is a field of, if it is read from memory.
const Value* record_of(const Value* field) {
  const auto* load = dyn_cast<llvm::LoadInst>(unmasked(field));
  return load ? load->getPointerOperand()->stripInBoundsConstantOffsets() : nullptr;
}

// switch (step->code) { case LETTER: if (*text != step->letter) ... }
bool matches_a_steps_letter(const Body& body) {
  llvm::SmallDenseMap<const Value*, const Value*> code_of;
  for (const Instruction* instruction : body.instructions) {
    const auto* choice = dyn_cast<llvm::SwitchInst>(instruction);
    const Value* step =
        choice && choice->getNumCases() >= 3 ? record_of(choice->getCondition()) : nullptr;
    if (step != nullptr) code_of[step] = unmasked(choice->getCondition());
  }
  const auto is_letter = [&](const Value* field) {
    const Value* code = code_of.lookup(record_of(field));
    return code != nullptr &&
           getLoadStorePointerOperand(code) != getLoadStorePointerOperand(unmasked(field));
  };
  const auto is_text = [&](const Value* source) {
    return is_text_byte(source) && !code_of.contains(record_of(source)) &&
           (is_indexed(record_of(source)) ||
            isa<llvm::Argument>(getLoadStorePointerOperand(unmasked(source))));
  };
  return body.repeats && body.any([&](const Value* value) {
    const auto* test = dyn_cast<llvm::ICmpInst>(value);
    return test != nullptr && test->isEquality() &&
           llvm::any_of(test->operands(), [&](const llvm::Use& side) {
             return is_letter(side) &&
                    is_looked_up_from(test->getOperand(1 - side.getOperandNo()), is_text, 2);
           });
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

// letter >= range[0] && letter <= range[2], as for the a-z of a pattern.
bool tests_a_range(const Body& body, const Value* letter) {
  const auto end_beside = [](const llvm::Use& side) -> const Value* {
    const auto* test = dyn_cast<llvm::ICmpInst>(side.getUser());
    if (test == nullptr || test->isEquality()) return nullptr;
    const Value* end = unmasked(test->getOperand(1 - side.getOperandNo()));
    return is_text_byte(end) && is_indexed(getLoadStorePointerOperand(end))
               ? getLoadStorePointerOperand(end)
               : nullptr;
  };
  const Value* low = nullptr;
  return llvm::any_of(letter->uses(), [&](const llvm::Use& use) {
    const Value* end = body.depth_of(use.getUser()) > 0 ? end_beside(use) : nullptr;
    if (low == nullptr) low = end;
    return end != nullptr && end != low && share_buffer(end, low);
  });
}

}  // namespace

void find_regex(const Body& body, Clues& clues) {
  find_pattern_reader(body, clues);
  const auto is_ranged = [&](const Value* letter) { return tests_a_range(body, letter); };
  if (body.any(is_ranged) ||
      llvm::any_of(llvm::make_pointer_range(body.function.args()), is_ranged))
    clues.push_back(
        {"regex", kHint, "tests whether a character lies in a range that a pattern gives"});
  if (body.any(tests_a_set))
    clues.push_back({"regex", kTrace, "looks a byte of text up in a set of characters"});
  if (matches_a_steps_letter(body))
    clues.push_back(
        {"regex", kHint, "switches on a step's code, and compares its letter with text"});
  if (interprets(body)) {
    clues.push_back({"regex", body.literals.calls_itself ? kHint + kTrace : kHint,
                     "interprets a program whose steps compare bytes of text"});
  }
}

}  // namespace offramp
