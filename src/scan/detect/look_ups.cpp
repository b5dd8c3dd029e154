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

bool compares_wholes(const FunctionNode& node) {
  return node.scrutiny.of_entries.comparisons() > 0 && node.scrutiny.of_entries.masks() == 0;
}

std::optional<Clue> examine_walk(const FunctionNode& node) {
  if (node.measure(kTreeWalks) == 0 || node.measure(kLoops) > 8) return std::nullopt;
  const bool by_bits = node.measure(kWalksByBits) > 0;
  const bool by_key = by_bits || node.measure(kWalksByKey) > 0;
  const bool remembers = node.measure(kRememberedNodes) > 0;
  const SiftCounts& nodes = node.scrutiny.of_entries;
  // It may count the bits that agree, and set that number against the node's length.
  const bool counts_like_bits = by_key && node.measure(kBitPicks) > 0 && nodes[Sift::kOrder] > 0 &&
                                nodes[Sift::kBitCount] > 0;
  const bool compares_prefixes = nodes[Sift::kMaskedEquality] > 0 || counts_like_bits ||
                                 (nodes.comparisons() > 0 && nodes.masks() > 0);
  const bool only_reads = node.measure(kFieldStores) + node.measure(kIndexedStores) == 0;
  if (by_bits && remembers)
    return Clue{"lpm", kStrong, "walks a trie by a key's bits, and remembers the last match"};
  if (node.measure(kWalksByDigits) > 0)
    return Clue{"lpm", remembers ? kStrong : kFair, "descends a tree by the digits of a number"};
  if (by_key && remembers)
    return Clue{"lpm", kFair,
                "follows the parts of a key down a trie, and remembers the last match"};
  if (compares_prefixes && (by_key || remembers || node.has_within(1, kBitPicks) ||
                            (nodes.masks() > 0 && nodes[Sift::kMaskedEquality] < 2)))
    return Clue{"lpm", kFair, "walks a trie, and compares a key with each node's prefix"};
  if (by_bits) {
    return Clue{"lpm", only_reads && node.measure(kWholeKeyTests) == 0 ? kFair : kHint,
                "descends a trie by a key's bits"};
  }
  if (by_key && (node.has_within(1, kBitPicks) || (only_reads && !compares_wholes(node))))
    return Clue{"lpm", kHint, "walks a tree by the parts of a key"};
  if (by_key || remembers) return Clue{"lpm", kTrace, "searches a tree for a key"};
  return std::nullopt;
}

// Entry by entry, under the mask or up to the length that each brings.
std::optional<Clue> examine_scan(const FunctionNode& node) {
  const Scrutiny& scrutiny = node.scrutiny;
  const SiftCounts& entries = scrutiny.of_entries;
  const bool is_masked = entries[Sift::kMaskedEquality] > 0;
  if (entries.comparisons() + entries[Sift::kOrder] == 0 && !scrutiny.ranks_by_mask)
    return std::nullopt;
  if (entries.masks() + is_masked * entries[Sift::kByteCount] == 0) {
    if (is_masked && node.measure(kRankingsByLength) > 0)
      return Clue{"lpm", kFair, "keeps the best of the entries that match under a mask"};
    if (is_masked && scrutiny.fixed_masks == 0)
      return Clue{"ternary", kHint, "compares a key with each value under the key's mask"};
    if (entries[Sift::kByteCount] == 0) return std::nullopt;
    if (scrutiny.ranks_by_mask || node.measure(kRankingsByLength) > 0)
      return Clue{"lpm", kHint, "keeps the longest entry that a key begins with"};
    if (scrutiny.is_sorted_by_mask)
      return Clue{"lpm", kHint, "takes the first entry that a key begins with, in order of length"};
    return Clue{"ternary",
                entries[Sift::kUnseen] > 0 && node.measure(kEarlyExits) > 0 ? kHint : kTrace,
                "compares a key with each entry, up to that entry's length"};
  }
  if (entries[Sift::kMaskedEquality] < 4 &&
      (scrutiny.ranks_by_mask ||
       (node.measure(kRankingsByLength) > 0 && entries.comparisons() < 3)))
    return Clue{"lpm", is_masked ? kStrong : kHint, "keeps the longest of the prefixes that match"};
  const bool chooses = node.measure(kEarlyExits) + node.measure(kRankings) > 0;
  const float weight = is_masked && chooses ? kFair : is_masked || chooses ? kHint : kTrace;
  // An IPv6 address is compared as four words.
  const bool has_one_mask = entries[Sift::kMaskedEquality] <= 1 ||
                            (entries[Sift::kMaskedEquality] == 4 && entries.comparisons() == 4);
  if (scrutiny.is_sorted_by_mask && chooses && entries.comparisons() > 0 && has_one_mask)
    return Clue{"lpm", weight, "takes the first match among prefixes that are sorted by length"};
  if (entries.comparisons() >= 3)
    return Clue{"ternary", weight, "searches rules by comparing several fields under masks"};
  if (entries[Sift::kBitCount] > 0)
    return Clue{"ternary", weight,
                "searches entries by comparing an address with each one's prefix"};
  return Clue{"ternary", weight, "compares a key with each value under its mask"};
}

// One rule against one key.
std::optional<Clue> examine_comparison(const FunctionNode& node) {
  const SiftCounts& rule = node.scrutiny.of_parameters;
  if (rule[Sift::kMaskedEquality] == 0 &&
      (rule.comparisons() == 0 || rule.masks() == 0 || !only_answers(node)))
    return std::nullopt;
  const float fields = rule.comparisons() + rule[Sift::kOrder] / 2;
  // Two rules, or two flows, are compared field by like field.
  if (only_answers(node) && fields >= 2 && rule.masks() > 0 && rule[Sift::kMaskedEquality] > 0 &&
      node.scrutiny.like_fields < 0.7F) {
    return Clue{"ternary", rule[Sift::kMaskedEquality] >= 2 ? kFair : kHint,
                "compares several fields under a rule's masks"};
  }
  if (fields >= 3 && rule.masks() > 0 && node.scrutiny.like_fields < 0.5F &&
      node.measure(kReturnsInteger) > 0)
    return Clue{"ternary", kTrace, "compares several fields, some of them under masks"};
  if (rule[Sift::kBitCount] > 0)
    return Clue{"lpm", kTrace, "compares two addresses up to a prefix length"};
  return Clue{"ternary", kTrace, "compares a key with a value under its mask"};
}

std::optional<Clue> examine(const FunctionNode& node) {
  std::optional<Clue> walk = examine_walk(node);
  if (walk && walk->weight >= kEnough) return walk;
  // Each length may have a list of its own.
  const SiftCounts& entries = node.scrutiny.of_entries;
  const bool scans_each_length = node.measure(kLengthLoops) > 0 && node.measure(kEarlyExits) > 0 &&
                                 (entries[Sift::kMaskedEquality] > 0 ||
                                  (entries.comparisons() > 0 && node.has_within(1, kMaskedCopies)));
  if (node.measure(kLengthProbes) > 0 || scans_each_length)
    return Clue{"lpm", kFair, "looks an address up under each prefix length, longest first"};
  std::optional<Clue> scan = examine_scan(node);
  if (scan && scan->weight >= kHint) return scan;
  if (walk) return walk;
  if (node.measure(kShorterTries) > 0)
    return Clue{"lpm", kHint, "looks a key up again and again, each time a little shorter"};
  if (node.measure(kMaskedCopies) > 0 && node.measure(kRankings) > 0)
    return Clue{"ternary", kHint, "looks a key up under each of several masks"};
  if (std::optional<Clue> comparison = examine_comparison(node)) return comparison;
  if (node.measure(kWildcardTests) >= 3 && only_answers(node))
    return Clue{"ternary", node.measure(kEarlyExits) > 0 ? kFair : kHint,
                "compares several fields, each of which a rule may leave open"};
  return scan;
}

}  // namespace

PlacedClues find_look_up_shapes(const CallGraph& graph) {
  PlacedClues clues;
  for (FunctionId id = 0; id < graph.size(); ++id) {
    if (graph[id].measure(kInstructions) > kLargestSearch) continue;
    std::optional<Clue> clue = examine(graph[id]);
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
