// A pipeline, rearranged to run on a block of rows.
//
// All matching is done by one circuit. A variable that is only set, ORed and matched, such as a
// tree's code, lives in that circuit's wires. One that is added or compared is a column of numbers,
// each held at the top of 64 bits, where it wraps and compares as it should.

#pragma once

#include <cstdint>
#include <functional>
#include <variant>
#include <vector>

#include "circuit/circuit.h"
#include "pipeline/pipeline.h"

namespace offramp {

// These three pass a whole variable through the circuit's next port, or two ports if it has more
// than 32 bits.
struct PutInput {
  VariableId variable = 0;
};
struct PutNumber {
  VariableId variable = 0;
};
struct GetNumber {
  VariableId variable = 0;
};

// Takes from the circuit's next port a code for the entry that each row hit, and applies a table's
// effects on numbers.
struct Apply {
  std::vector<Effect> effects;
  std::vector<uint64_t> data;  // For each code, a value for each effect. A miss has zeros.
  std::vector<uint64_t> kept;  // For each code, the bits that a `set` leaves: all on a miss.
};

using Operation = std::variant<PutInput, PutNumber, GetNumber, Apply, Sum, Vote, Highest>;

struct Plan {
  Circuit circuit;
  std::vector<Operation> operations;
  std::vector<uint32_t> columns;  // For each variable that is a number, its column.
  size_t column_count = 0;
};

// Gives a program's step with its entries, so that those of all tables need not be held at once.
using StepSource = std::function<Step(size_t index)>;

Plan plan_for(const Pipeline& program, const StepSource& step_at);

}  // namespace offramp
