// A function as the shapes see it: with its small helpers inlined, in LLVM's canonical form, so
// that x / 2 is x >> 1 and an `if` around one XOR is a select.

#pragma once

#include <set>
#include <vector>

#include "scan/evidence/clue.h"
#include "scan/evidence/facts.h"
#include "scan/evidence/recurrence.h"

namespace offramp {

// The constants that a function's own source spells out, which canonical form would blur.
struct Literals {
  std::vector<uint64_t> numbers;
  Characters compared;
  bool calls_itself = false;
};

// Also one of gotos, which is no loop to LLVM.
bool has_cycle(const llvm::Function& function);

Literals literals_of(const llvm::Function& function);

struct Body {
  Body(llvm::Function& definition, const Literals& own_literals);

  size_t count(ValueTest test) const { return llvm::count_if(instructions, test); }
  bool any(ValueTest test) const { return llvm::any_of(instructions, test); }
  bool has_operand(uint64_t number) const;  // With those of its inlined helpers.
  bool has_literal(uint64_t number) const { return llvm::is_contained(literals.numbers, number); }
  bool xors_with(uint64_t byte) const;
  size_t how_many_compared(std::string_view characters) const {
    return count_among(literals.compared, characters);
  }
  unsigned depth_of(const Value* value) const;  // How many loops are around it.
  // Whether a second sum takes in each value of this one, as in Fletcher's and Adler's checksums.
  bool sums_up(const Recurrence& sum) const;
  // Whether it changes memory other than its own locals.
  bool writes_memory() const;
  // How many of its stores fill a buffer other than a local one.
  size_t buffer_stores() const;

  const llvm::Function& function;
  const Literals& literals;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  std::vector<const Instruction*> instructions;
  std::vector<Recurrence> recurrences;
  bool repeats;  // By a loop, by gotos or by calling itself.
  std::set<Rotation> rotations;
};

// A list has one way on from each node, and a tree several.
bool forks(const Body& body, const Recurrence& walk);

Measures measure(const Body& body);
void measure_searches(const Body& body, Measures& measures);
void measure_walks(const Body& body, Measures& measures);

// Each kind of shape is a file, and a line in the table in facts.cpp.
void find_crc(const Body& body, Clues& clues);
void find_checksum(const Body& body, Clues& clues);
void find_hash(const Body& body, Clues& clues);
void find_rounds(const Body& body, Clues& clues);
void find_ciphers(const Body& body, Clues& clues);
void find_instructions(const Body& body, Clues& clues);
void find_modular_arithmetic(const Body& body, Clues& clues);
void find_two_levels(const Body& body, Clues& clues);
void find_regex(const Body& body, Clues& clues);
void find_automata(const Body& body, Clues& clues);
void find_compression(const Body& body, Clues& clues);
void find_huffman(const Body& body, Clues& clues);
void find_coders(const Body& body, Clues& clues);

}  // namespace offramp
