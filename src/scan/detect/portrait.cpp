#include "scan/detect/portrait.h"

#include <algorithm>
#include <set>

#include "findings/algorithms.h"

namespace offramp {
namespace {

// The C library's input and output, which no algorithm needs.
bool does_input_or_output(const Call& call) {
  static const std::set<std::string_view> names = {
      "printf", "fprintf", "puts",  "fputs", "putchar", "fgets", "fopen",    "fread",
      "fwrite", "read",    "write", "send",  "sendto",  "recv",  "recvfrom", "syslog"};
  return names.contains(call.callee);
}

void describe_class(Traits& traits, size_t algorithm) {
  for (size_t i = 0; i < known_algorithms().size(); ++i) traits.add(i == algorithm);
  for (int i = 0; i < int(Family::kOther); ++i)
    traits.add(Family(i) == known_algorithms()[algorithm].family);
}

void describe_body(Traits& traits, const FunctionNode& node) {
  const auto calls = [&](auto test) {
    return std::ranges::count_if(node.facts->calls, [&](const Call& call) {
      return !call.has(Call::kPlumbing) && test(call);
    });
  };
  for (const float count : std::span(node.facts->measures).first(kGeneralMeasures))
    traits.add(count);
  const double size = 1 + node.measure(kInstructions);
  const auto share = [&](auto... which) { return (node.measure(which) + ...) / size; };
  traits.add(share(kXors, kRotations, kShifts, kMasks), share(kSums, kProducts), share(kBranches),
             share(kLoopedInstructions), share(kIndexedLoads, kIndexedStores),
             share(kFieldLoads, kFieldStores));
  traits.add(node.reach, node.is_recursive, node.callers.size(), node.sites.size(),
             calls([](const Call& call) { return call.callee.empty(); }) > 0,
             calls([](const Call& call) { return call.has(Call::kComparesMemory); }) > 0);
  traits.add(node.measure(kFieldStores) + node.measure(kConstantStores), node.foreign_calls,
             calls(does_input_or_output) > 0,
             calls([](const Call& call) { return call.has(Call::kGivenText); }) > 0,
             node.nearness[kAllocations], node.nearness[kReleases], node.cycle_size);
}

// How much of all that a call of it runs is the algorithm.
void describe_reach(Traits& traits, const CallGraph& graph, FunctionId id, std::string_view name) {
  const auto reached = graph.nearest_below(id);
  double size = 0;
  double in_file = 0;
  double with_clues = 0;
  double clues = 0;
  double foreign_calls = 0;
  for (const auto& [other, distance] : reached) {
    const FunctionNode& node = graph[other];
    const float weight = weight_of(node.clues, name);
    size += node.measure(kInstructions);
    if (node.facts->file == graph[id].facts->file) in_file += node.measure(kInstructions);
    if (weight >= kHint) with_clues += node.measure(kInstructions);
    clues += weight;
    foreign_calls += node.foreign_calls;
  }
  traits.add(clues, with_clues / size, in_file / size);
  traits.add(foreign_calls, foreign_calls / reached.size());
  traits.add(reached.size(), graph[id].measure(kInstructions) / size);
}

// The traits below are for one class or family each, and are 0 for the others.

void describe_route_search(Traits& traits, const FunctionNode& node) {
  const Measures& near = node.nearness;
  const float reads_bits = std::max(near[kBitPicks], near[kSplitLengths]);
  traits.add(near[kWalksByKey], near[kWalksByBits], near[kWholeKeyTests],
             near[kTreeWalks] * reads_bits, near[kRememberedNodes], near[kRankings],
             near[kRankingsByLength], near[kShorterTries], near[kLengthProbes],
             node.measure(kWalksByKey) * node.measure(kRememberedNodes));
  traits.add(node.scrutiny.ranks_by_mask, node.scrutiny.is_sorted_by_mask);
  // A trie of addresses and one of words are walked alike, but keep different company.
  for (const Measure sign : {kPrefixMasks, kSplitLengths, kWholeKeyTests, kRememberedNodes})
    traits.add(node.in_file[sign]);
}

void describe_rule_search(Traits& traits, const FunctionNode& node) {
  const Measures& near = node.nearness;
  traits.add(near[kWildcardTests], near[kRangeTests], near[kTreeWalks], near[kRankingsByLength]);
  traits.add(node.scrutiny.ranks_by_mask, node.scrutiny.is_sorted_by_mask);
}

void describe_search(Traits& traits, const CallGraph& graph, const FunctionNode& node) {
  const Measures& near = node.nearness;
  const Scrutiny& scrutiny = node.scrutiny;
  for (const SiftCounts& tally : {scrutiny.of_entries, scrutiny.of_parameters}) {
    for (const float count : tally) traits.add(count);
    traits.add(std::min(tally[Sift::kMaskedEquality], tally.masks()), tally.comparisons());
  }
  traits.add(scrutiny.foreign_masks, scrutiny.fixed_masks, scrutiny.like_fields,
             scrutiny.of_constants);
  traits.add(near[kMaskedTests], near[kMaskedCopies], near[kPrefixMasks], near[kLinksMade]);
  traits.add(weight_of(node.clues, "lpm") + weight_of(node.clues, "ternary"));
  traits.add(node.measure(kListWalks), node.measure(kWalksByDigits), node.measure(kEarlyExits));
  traits.add(near[kAddressUses], node.in_file[kAddressUses],
             std::ranges::any_of(node.callers, [&](FunctionId id) {
               return graph[id].has_within(1, kAddressUses);
             }));
}

void describe_arithmetic(Traits& traits, const CallGraph& graph, const FunctionNode& node) {
  float products = 0;
  float in_loops = 0;
  float in_place = 0;
  for (const auto& [call, callee] : node.sites) {
    if (graph[callee].nearness[kLimbProducts] == 0 || call->arguments == 0) continue;
    ++products;
    in_loops += call->has(Call::kInLoop);
    in_place += call->has(Call::kRepeatsArgument) || call->has(Call::kRepeatsInput);
  }
  const float reads_bits = node.nearness[kBitPicks];
  traits.add(products, in_loops, in_place, node.nearness[kLimbProducts], reads_bits,
             std::min(in_loops, 2.0F) * reads_bits,
             node.sites.size() / (1.0 + node.callees.size()));
}

// What tells a modular power from a plain one.
void describe_reduction(Traits& traits, const CallGraph& graph, const FunctionNode& node) {
  float divisions = 0;
  float chosen = 0;
  float most_pointers = 0;
  for (const auto& [call, callee] : node.sites) {
    if (!call->has(Call::kInLoop)) continue;
    divisions += graph[callee].has_within(3, kDivisions);
    if (graph[callee].nearness[kLimbProducts] == 0) continue;
    chosen += call->has(Call::kOnSomeRounds);
    most_pointers = std::max<float>(most_pointers, call->pointers);
  }
  traits.add(divisions, chosen, most_pointers, node.nearness[kDivisions]);
}

// A hash's callers look something up by it.
double share_of_uses_as_an_index(const CallGraph& graph, FunctionId id) {
  double sites = 0;
  double indexing = 0;
  for (const FunctionId caller : graph[id].callers) {
    for (const auto& [call, callee] : graph[caller].sites) {
      sites += callee == id;
      indexing += callee == id && call->has(Call::kIndexes);
    }
  }
  return indexing / (sites + 1);
}

// A parser of patterns may test for each special character in a function of its own.
void describe_syntax(Traits& traits, const FunctionNode& node) {
  for (const Characters& compared : {node.compared_below, node.compared_in_file}) {
    const int special = count_among(compared, kPatternSyntax);
    const int others = count_among(compared, kOtherSyntax);
    traits.add(special, special - others);
    traits.add(others);
  }
}

}  // namespace

Traits portray(const CallGraph& graph, FunctionId id, size_t algorithm) {
  const FunctionNode& node = graph[id];
  const Algorithm& known = known_algorithms()[algorithm];
  Traits traits;
  describe_class(traits, algorithm);
  describe_body(traits, node);
  describe_reach(traits, graph, id, known.name);

  const auto only_if = [&](bool applies, auto describe, const auto&... subject) {
    const size_t first = traits.values.size();
    describe(traits, subject...);
    if (!applies) std::ranges::fill(std::span(traits.values).subspan(first), 0);
  };
  only_if(known.family == Family::kLookup, describe_search, graph, node);
  only_if(known.name == "lpm", describe_route_search, node);
  only_if(known.name == "ternary", describe_rule_search, node);
  only_if(known.family == Family::kPublicKey, describe_reduction, graph, node);
  only_if(known.family == Family::kPublicKey, describe_arithmetic, graph, node);
  traits.add(known.name == "hash" ? share_of_uses_as_an_index(graph, id) : 0);
  only_if(known.name == "regex", describe_syntax, node);
  return traits;
}

}  // namespace offramp
