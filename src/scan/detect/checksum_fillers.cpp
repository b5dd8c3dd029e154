#include "scan/detect/checksum_fillers.h"

#include <algorithm>

namespace offramp {
namespace {

bool only_fills_in(const CallGraph& graph, const FunctionNode& node,
                   const std::vector<bool>& sums) {
  const auto is_work = [](const Call& call) {
    return call.pointers > 0 && !call.has(Call::kPlumbing) && !call.has(Call::kGivenText);
  };
  size_t other_work = std::ranges::count_if(node.facts->calls, is_work);
  bool gives_sum = false;
  for (const auto& [call, callee] : node.sites) {
    const bool is_accessor = graph[callee].reach < 30 && graph[callee].foreign_calls == 0;
    other_work -= is_work(*call) && (sums[callee] || is_accessor);
    // One that returns something else has checked the sum, and acts on it.
    gives_sum |=
        sums[callee] && (call->has(Call::kReturned) ||
                         (call->has(Call::kStoredInField) && node.measure(kReturnsInteger) == 0));
  }
  // The field is cleared and then set. Other stores must go to a buffer that it frees again.
  const bool has_scratch = node.measure(kAllocations) > 0 && node.measure(kReleases) > 0;
  return gives_sum && other_work == 0 &&
         (has_scratch || (node.measure(kFieldStores) <= 2 && node.measure(kIndexedStores) == 0));
}

}  // namespace

PlacedClues find_checksum_fillers(const CallGraph& graph) {
  PlacedClues clues;
  std::vector<bool> sums(graph.size());
  for (const std::vector<FunctionId>& group : graph.bottom_up()) {
    for (const FunctionId id : group) {
      if (weight_of(graph[id].clues, "checksum") >= kEnough) {
        sums[id] = true;
      } else if (only_fills_in(graph, graph[id], sums)) {
        sums[id] = true;
        clues.emplace_back(
            id, Clue{"checksum", kFair, "has data summed, and leaves nothing but the checksum"});
      }
    }
  }
  return clues;
}

}  // namespace offramp
