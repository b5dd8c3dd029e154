#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace offramp {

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
    kOnSomeRounds = 1 << 12,   // Its loop may go round without it.
    kGivenSetting = 1 << 13,   // f(x, x, m): one of the caller's parameters, just once.
    kGivenEntry = 1 << 14,     // Something of what its loop goes through.
    kGivenLength = 1 << 15,    // f(&entry->address, entry->length)
    kGivenKey = 1 << 16,       // Something that is the same in each round of its loop.
    kGivenLocal = 1 << 17,     // Memory of the caller's own.
    kStoredInInput = 1 << 18,  // p->sum = f(p)
  };

  std::string callee;  // Empty for a call through a pointer.
  uint32_t traits = 0;
  uint16_t forwarded = 0;  // A bit for each of the caller's parameters that is handed on.
  uint8_t pointers = 0;    // How many arguments are pointers.
  uint8_t arguments = 0;
  std::vector<std::string> tables;  // The variables that it hands over.

  bool has(Trait trait) const { return (traits & trait) != 0; }
  void serialize(auto& archive) { archive(callee, traits, forwarded, pointers, arguments, tables); }
};

}  // namespace offramp
