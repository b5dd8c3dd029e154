#include "scan/detect/look_ups.h"

#include <algorithm>
#include <optional>

namespace offramp {
namespace {

// Inserting and deleting walk the same way, but rebuild what they pass.
bool only_looks(const FunctionNode& node) {
  return !node.has_within(1, kAllocations) && node.measure(kLinksMade) <= 3 &&
         node.measure(kIndexedStores) <= 4;
}

bool only_answers(const FunctionNode& node) {
  return node.measure(kReturnsInteger) > 0 && node.measure(kFieldStores) == 0;
}

bool applies_a_mask(const FunctionNode& node) {
  return (node.has_within(1, kMaskedCopies) || node.has_within(1, kPrefixMasks)) &&
         node.reach < 300 && node.measure(kXors) == 0;
}

bool compares_wholes(const FunctionNode& node) {
  return node.measure(kEqualFields) > 0 ||
         std::ranges::any_of(node.facts->calls,
                             [](const Call& call) { return call.has(Call::kComparesMemory); });
}

// Whether it answers if two things are equal under a mask or up to a length, and does no more.
bool is_masked_comparison(const FunctionNode& node) {
  const bool splits = node.has_within(1, kSplitLengths) && node.measure(kParameters) >= 3;
  return node.measure(kReturnsInteger) > 0 && node.measure(kFieldStores) <= 1 &&
         node.measure(kParameters) >= 2 && node.measure(kInstructions) < 300 &&
         node.measure(kLinksMade) == 0 &&
         (node.has_within(2, kMaskedTests) ||
          ((applies_a_mask(node) || splits) && compares_wholes(node)));
}

std::optional<Clue> examine_walk(const FunctionNode& node, const MaskedTests& tests) {
  if (node.measure(kTreeWalks) == 0 || node.measure(kLoops) > 8) return std::nullopt;
  const bool by_bits = node.measure(kWalksByBits) > 0;
  const bool by_key = by_bits || node.measure(kWalksByKey) > 0;
  const bool remembers = node.measure(kRememberedNodes) > 0;
  const bool only_reads = node.measure(kFieldStores) + node.measure(kIndexedStores) == 0;
  if (by_bits && remembers)
    return Clue{"lpm", kStrong, "walks a trie by a key's bits, and remembers the last match"};
  if (node.measure(kWalksByDigits) > 0)
    return Clue{"lpm", remembers ? kStrong : kFair, "descends a tree by the digits of a number"};
  if (by_key && remembers)
    return Clue{"lpm", kFair,
                "follows the parts of a key down a trie, and remembers the last match"};
  if ((by_key && tests.all > 0) || (remembers && tests.in_loops > 0))
    return Clue{"lpm", kFair, "walks a trie, and compares a key with each node's prefix"};
  if (by_bits) {
    return Clue{"lpm", only_reads && node.measure(kWholeKeyTests) == 0 ? kFair : kHint,
                "descends a trie by a key's bits"};
  }
  if (by_key && (node.has_within(1, kBitPicks) || (only_reads && !compares_wholes(node))))
    return Clue{"lpm", kHint, "walks a tree by the parts of a key"};
  if (by_key || remembers || (node.has_within(1, kBitPicks) && tests.all > 0))
    return Clue{"lpm", kTrace, "searches a tree for a key"};
  return std::nullopt;
}

// A rule has more to it than one mask.
float count_fields(const FunctionNode& node, const MaskedTests& tests) {
  return tests.all + node.measure(kWildcardTests) + node.measure(kRangeTests) +
         node.measure(kEqualFields) / 2;
}

Clue examine_scan(const FunctionNode& node, const MaskedTests& tests) {
  const bool chooses = node.measure(kEarlyExits) + node.measure(kRankings) > 0;
  const float weight = chooses && tests.of_entries > 0 ? kFair : kHint;
  if (node.measure(kRankingsByLength) > 0 && count_fields(node, tests) < 4)
    return {"lpm", tests.of_entries > 0 ? kStrong : kHint,
            "keeps the longest of the prefixes that match"};
  if (tests.all >= 2 || count_fields(node, tests) >= 3)
    return {"ternary", weight, "searches rules by comparing several fields under masks"};
  if (tests.of_prefixes) {
    return {node.measure(kRankings) > 0 ? "lpm" : "ternary", weight,
            "searches entries by comparing an address with each one's prefix"};
  }
  return {"ternary", weight, "compares a key with each value under its mask"};
}

Clue examine_comparison(const FunctionNode& node, const MaskedTests& tests) {
  if (only_answers(node) && count_fields(node, tests) >= 2)
    return {"ternary", tests.all >= 2 ? kFair : kHint,
            "compares several fields under a rule's masks"};
  if (tests.of_prefixes) return {"lpm", kTrace, "compares two addresses up to a prefix length"};
  return {"ternary", kTrace, "compares a key with a value under its mask"};
}

std::optional<Clue> examine(const FunctionNode& node, const MaskedTests& tests) {
  std::optional<Clue> walk = examine_walk(node, tests);
  if (walk && walk->weight >= kEnough) return walk;
  if (node.measure(kLengthProbes) > 0)
    return Clue{"lpm", kFair, "looks an address up under each prefix length, longest first"};
  if (tests.in_loops > 0) return examine_scan(node, tests);
  if (walk) return walk;
  if (node.measure(kShorterTries) > 0)
    return Clue{"lpm", kHint, "looks a key up again and again, each time a little shorter"};
  if (node.measure(kMaskedCopies) > 0 && node.measure(kRankings) > 0)
    return Clue{"ternary", kHint, "looks a key up under each of several masks"};
  if (tests.all > 0) return examine_comparison(node, tests);
  if (node.measure(kWildcardTests) >= 3 && only_answers(node))
    return Clue{"ternary", node.measure(kEarlyExits) > 0 ? kFair : kHint,
                "compares several fields, each of which a rule may leave open"};
  const auto compares_up_to_a_length = [](const Call& call) {
    return tries_an_entry(call) && call.has(Call::kGivenLength);
  };
  if (std::ranges::any_of(node.facts->calls, compares_up_to_a_length) && only_looks(node)) {
    const bool ranks = node.measure(kRankingsByLength) > 0;
    return Clue{ranks ? "lpm" : "ternary", ranks ? kHint : kTrace,
                "compares a key with each entry, up to that entry's length"};
  }
  return std::nullopt;
}

}  // namespace

bool tries_an_entry(const Call& call) {
  return call.has(Call::kGivenEntry) && call.has(Call::kGivenKey) && !call.has(Call::kGivenText) &&
         (call.has(Call::kTested) || call.has(Call::kCompared));
}

MaskedTests count_masked_tests(const CallGraph& graph, FunctionId id) {
  const FunctionNode& node = graph[id];
  MaskedTests tests{node.measure(kMaskedTests), node.measure(kMaskedTestsInLoops),
                    node.measure(kEntryTests), node.measure(kPrefixTests) > 0};
  // Small callees are inlined, so their tests have been counted.
  if (tests.all > 0) {
    tests.of_entries += std::ranges::count_if(node.facts->calls, tries_an_entry);
    return tests;
  }
  for (const auto& [call, callee] : node.sites) {
    const FunctionNode& helper = graph[callee];
    const bool masks_for_it = helper.measure(kMaskedCopies) + helper.measure(kPrefixMasks) > 0 &&
                              applies_a_mask(helper) && compares_wholes(node);
    const bool masks_further_down =
        tries_an_entry(*call) && helper.has_within(3, kMaskedTests) && helper.reach < 1000;
    if (callee == id || !(masks_for_it || masks_further_down || is_masked_comparison(helper)))
      continue;
    tests.of_entries += call->has(Call::kGivenEntry);
    ++tests.all;
    tests.in_loops += call->has(Call::kInLoop);
    tests.of_prefixes |= helper.has_within(1, kPrefixMasks) || helper.has_within(1, kPrefixTests);
  }
  if (tests.all == 0 && node.measure(kMaskedCopies) > 0 && compares_wholes(node)) {
    const float in_loops = std::min(node.measure(kLoops), 1.0F);
    return {1, in_loops, in_loops, node.measure(kPrefixMasks) > 0};
  }
  return tests;
}

PlacedClues find_look_up_shapes(const CallGraph& graph) {
  constexpr float kLargestSearch = 550;
  PlacedClues clues;
  for (FunctionId id = 0; id < graph.size(); ++id) {
    if (graph[id].measure(kInstructions) > kLargestSearch) continue;
    std::optional<Clue> clue = examine(graph[id], count_masked_tests(graph, id));
    if (!clue) continue;
    // A search that also builds something is more often an insert.
    if (!only_looks(graph[id]) && (clue->weight < kStrong || graph[id].measure(kLoops) > 3)) {
      if (clue->weight < kHint || graph[id].measure(kInstructions) > 400) continue;
      clue->weight = clue->weight >= kEnough ? kHint : kTrace;
    }
    clues.emplace_back(id, *clue);
  }
  return clues;
}

}  // namespace offramp
