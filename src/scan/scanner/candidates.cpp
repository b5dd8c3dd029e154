#include "scan/scanner/candidates.h"

#include <algorithm>

#include "findings/algorithms.h"

namespace offramp {
namespace {

// Running a function is cheap, so any small one that might fold bytes into a number is tried.
bool is_worth_a_try(const FunctionNode& node) {
  const bool gives_a_number = node.measure(kReturnsInteger) + node.measure(kFieldStores) > 0;
  const bool mixes = node.measure(kXors) + node.measure(kProducts) + node.measure(kShifts) > 0;
  const bool takes_bytes = node.measure(kLoops) > 0
                               ? node.measure(kIndexedLoads) + node.measure(kXors) > 0
                               : node.measure(kXors) > 1;
  return gives_a_number && mixes && takes_bytes && node.foreign_calls == 0 && node.reach < 400 &&
         node.measure(kParameters) > 0 && node.measure(kIndexedStores) == 0;
}

bool repeats(const FunctionNode& node) { return node.has_within(1, kLoops) || node.is_recursive; }

bool may_match_wildcards(const FunctionNode& node) {
  const Characters& compared = node.compared_below;
  // One that leaves its loops to strncmp() and the like has a clue instead.
  const bool reads_text = repeats(node) || weight_of(node.clues, "regex") > 0;
  return (compared['*'] || (compared['%'] && compared['_'])) && reads_text &&
         node.measure(kPointerParameters) >= 2 && node.measure(kReturnsInteger) > 0 &&
         node.reach < 2000;
}

bool may_take_a_power(const FunctionNode& node) {
  return node.measure(kParameters) - node.measure(kPointerParameters) == 3 && repeats(node) &&
         node.measure(kPointerParameters) <= 1 && node.measure(kReturnsInteger) > 0 &&
         node.measure(kIndexedLoads) == 0 && node.has_within(2, kProducts);
}

// What lies close to a digest may be its update or its final, and what lies close to a cipher may
// set its key. Only running them together tells. A key setter needs no run of its own, so no class.
std::optional<Conclusion> as_neighbour(const CallGraph& graph,
                                       std::span<const Conclusion> conclusions, FunctionId id) {
  constexpr FunctionId kNear = 12;
  for (FunctionId other = id - std::min(id, kNear);
       other < std::min<size_t>(id + kNear, graph.size()); ++other) {
    const Conclusion& near = conclusions[other];
    if (!near.holds() || graph[other].unit != graph[id].unit ||
        graph[other].facts->file != graph[id].facts->file)
      continue;
    if (family_of(near.algorithm) == Family::kCipher) return Conclusion();
    if (family_of(near.algorithm) == Family::kDigest)
      return Conclusion{near.algorithm, Role::kWrapper, kTrace, id};
  }
  return std::nullopt;
}

std::optional<Conclusion> guess_for(const CallGraph& graph, std::span<const Conclusion> conclusions,
                                    FunctionId id) {
  constexpr double kFaint = 0.1;
  const Conclusion& guess = conclusions[id];
  if (guess.holds()) return guess;
  if (may_match_wildcards(graph[id])) return Conclusion{"regex", Role::kCore, kTrace, id};
  if (may_take_a_power(graph[id])) return Conclusion{"rsa", Role::kCore, kTrace, id};
  // Any total of 16-bit numbers has this hint, and would pass for a partial checksum.
  if (guess.algorithm == "checksum" && weight_of(graph[id].clues, guess.algorithm) == kHint)
    return Conclusion();
  const bool has_a_test = family_of(guess.algorithm) != Family::kLookup && guess.algorithm != "ecc";
  if (guess.confidence >= kFaint && has_a_test) return guess;
  return is_worth_a_try(graph[id]) ? Conclusion() : as_neighbour(graph, conclusions, id);
}

}  // namespace

std::map<FunctionId, Conclusion> choose_candidates(const CallGraph& graph,
                                                   std::span<const Conclusion> conclusions) {
  std::map<FunctionId, Conclusion> candidates;
  for (FunctionId id = 0; id < graph.size(); ++id) {
    if (auto guess = guess_for(graph, conclusions, id)) candidates[id] = std::move(*guess);
  }
  return candidates;
}

}  // namespace offramp
