#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace offramp {

// Stands for a variable, a field or a value within one function, however often its address is
// computed. A variable in a register keeps its place round a loop, so in x = f(x) the two are one.
using Place = uint32_t;
constexpr Place kNowhere = 0;  // Of a constant, or of a result that no call is given.

struct Operand {
  Place place = kNowhere;
  bool is_pointer = false;
  bool is_given = false;  // It is, or lies in, a parameter or a global variable.
  bool varies = false;    // Its value, or its address, changes from round to round.
  bool advances = false;  // And does so with a counter, as items[i] does.

  void serialize(auto& archive) { archive(place, is_pointer, is_given, varies, advances); }
};

// One call, or one function handed to another as an argument.
struct Call {
  enum Trait : uint32_t {
    kInLoop = 1 << 0,
    kRepeatsArgument = 1 << 1,  // f(x, x)
    kRepeatsInput = 1 << 2,     // f(out, x, x)
    kPlumbing = 1 << 3,         // Copies, allocates or aborts, as any algorithm may.
    kComparesMemory = 1 << 4,
    kGivenText = 1 << 5,
    // What becomes of the result.
    kReturned = 1 << 6,
    kTested = 1 << 7,  // Against zero, as an error code is.
    kCompared = 1 << 8,
    kIndexes = 1 << 9,
    kStoredInField = 1 << 10,
    kPassedOn = 1 << 11,
    kOnSomeRounds = 1 << 12,    // Its loop may go round without it.
    kGivenSetting = 1 << 13,    // f(x, x, m): one of the caller's parameters, just once.
    kGivenEntry = 1 << 14,      // Something of what its loop goes through.
    kGivenLocal = 1 << 15,      // Memory of the caller's own.
    kStoredInInput = 1 << 16,   // p->sum = f(p)
    kGivenNeighbour = 1 << 17,  // f(x, (m - 1) / 2, m)
    kHandedOver = 1 << 18,      // The callee is only an argument.
  };

  std::string callee;  // Empty for a call through a pointer.
  uint32_t traits = 0;
  uint16_t forwarded = 0;  // A bit for each of the caller's parameters that is handed on.
  uint8_t pointers = 0;    // How many arguments are pointers.
  uint8_t arguments = 0;
  std::vector<std::string> tables;  // The variables that it hands over.
  std::vector<Operand> operands;
  Place result = kNowhere;
  Place target = kNowhere;  // What is called, which tells calls through pointers apart too.
  Place loop = kNowhere;    // The innermost around it.
  Place nest = kNowhere;    // The outermost.

  bool has(Trait trait) const { return (traits & trait) != 0; }
  void serialize(auto& archive) {
    archive(callee, traits, forwarded, pointers, arguments, tables, operands, result, target, loop,
            nest);
  }
};

}  // namespace offramp
