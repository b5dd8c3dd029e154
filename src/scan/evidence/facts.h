// All that detection needs to know of one file, as plain values that can be cached. Names appear
// only to join a use to its definition and to label a finding.

#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "scan/evidence/call.h"
#include "scan/evidence/clue.h"
#include "scan/evidence/order.h"
#include "scan/evidence/sifting.h"
#include "scan/ir/project.h"

namespace offramp {

// The characters that something is tested for.
using Characters = std::bitset<128>;

constexpr std::string_view kPatternSyntax = "*.^$[]?+|\\(){";
constexpr std::string_view kOtherSyntax = ";&\"'%/`#@~<>= ";

inline int count_among(const Characters& compared, std::string_view characters) {
  return std::ranges::count_if(characters, [&](char letter) { return compared[letter]; });
}

// Counts that describe a function's body.
enum Measure : uint8_t {
  kInstructions,
  kLoops,
  kLoopDepth,
  kBranches,
  kSwitchCases,
  kParameters,
  kPointerParameters,
  kReturnsInteger,
  kXors,
  kShifts,
  kVariableShifts,
  kRotations,
  kMasks,
  kSums,
  kProducts,
  kDivisions,
  kFloatingPoint,
  kByteLoads,
  kByteStores,
  kIndexedLoads,
  kIndexedStores,
  kFieldLoads,
  kFieldStores,
  kPointerDifferences,
  kLimbProducts,     // Steps of long multiplication.
  kBitPicks,         // One bit, or a few, taken from a place that moves.
  kReducedProducts,  // a * b % m
  kConstantStores,
  kByteTests,
  kPointerBounds,
  kCopies,
  kPatternCharacters,  // How many of a pattern's special characters it tests for.
  kOtherCharacters,    // The same for other punctuation.
  kBlockSizes,         // How many of the numbers that padding a digest's block takes it has.
  kLoopedInstructions,
  kMessages,
  kGeneralMeasures,
  // The ingredients of look-ups: see searches.cpp and trie.cpp.
  kMaskedTests = kGeneralMeasures,
  kMaskedCopies,
  kPrefixMasks,
  kLengthLoops,
  kLengthProbes,
  kShorterTries,
  kSplitLengths,
  kWildcardTests,
  kAddressUses,
  kRangeTests,
  kEarlyExits,
  kRankings,
  kRankingsByLength,
  kListWalks,
  kTreeWalks,
  kWalksByKey,  // A key's bits, bytes or digits choose each step.
  kWalksByBits,
  kWalksByDigits,
  kWholeKeyTests,
  kRememberedNodes,
  kLinksMade,
  kAllocations,
  kReleases,
  kMeasureCount,
};
using Measures = std::array<float, kMeasureCount>;

// How often each entity of IR2Vec's vocabulary occurs: opcodes, types and kinds of operand.
using EntityCounts = std::vector<std::pair<uint16_t, uint32_t>>;

// See motifs.h.
using Motifs = std::vector<uint32_t>;

struct FunctionFacts {
  std::string symbol;
  std::string name;
  std::string file;  // Empty where the IR has no line tables.
  unsigned line = 0;
  unsigned last_line = 0;
  EntityCounts entities;
  Measures measures{};
  Characters compared;
  Motifs motifs;
  Sifting sifting;
  Ordering ordering;
  Clues clues;
  std::vector<Call> calls;
  std::vector<std::string> needs;  // Each function that a run may call, also for its messages.
  std::vector<std::string> tables_read;
  std::vector<std::string> tables_written;
  std::vector<std::string> structures;  // The types whose fields it uses, and tables that list it.

  void serialize(auto& archive) {
    archive(symbol, name, file, line, last_line, entities, measures, compared, motifs, sifting,
            ordering, clues, calls, needs, tables_read, tables_written, structures);
  }
};

struct TableFacts {
  std::string symbol;
  Clues clues;

  void serialize(auto& archive) { archive(symbol, clues); }
};

struct UnitFacts {
  std::vector<FunctionFacts> functions;  // Without those of system headers.
  std::vector<TableFacts> tables;
  std::vector<std::pair<std::string, std::string>> aliases;  // Each with the name it stands for.

  void serialize(auto& archive) { archive(functions, tables, aliases); }
};

// The facts of each unit of a project, from the cache where it has them.
std::vector<UnitFacts> gather_facts(const Project& project);

}  // namespace offramp
