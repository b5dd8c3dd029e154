#include "scan/detect/hmac_steps.h"

#include <algorithm>
#include <bit>

namespace offramp {
namespace {

bool is_work(const Call& call) { return !call.has(Call::kPlumbing) && call.pointers > 0; }

// The function that sets the key.
struct Keying {
  const CallGraph& graph;
  FunctionId id;

  // Whether a step's call may feed the digest: the pads were fed the same way, or it reaches one.
  bool may_feed(FunctionId step, const Call& call) const {
    if (!is_work(call) || call.arguments < 2) return false;
    if (std::ranges::count(graph[id].facts->calls, call.callee, &Call::callee) > 0) return true;
    const auto site = std::ranges::find(graph[step].sites, &call, &Site::call);
    return site != graph[step].sites.end() &&
           std::ranges::any_of(graph.nearest_below(site->callee, 4), [&](auto below) {
             const Clues& clues = graph[below.first].clues;
             return weight_of(clues, "md5") + weight_of(clues, "sha1") + weight_of(clues, "sha2") >=
                    kStrong;
           });
  }
};

// finish(inner, digest); update(outer, digest); finish(outer, out). What only frees or copies a
// context repeats its calls too, but more often, or with one buffer each.
bool finishes_twice(FunctionId step, const Keying& keying) {
  std::vector<const Call*> work;
  for (const Call& call : keying.graph[step].facts->calls) {
    if (call.callee == keying.graph[keying.id].facts->symbol || call.has(Call::kInLoop))
      return false;
    if (is_work(call) && !call.has(Call::kGivenText)) work.push_back(&call);
  }
  const auto feeds = [&](const Call* call) {
    return call->pointers >= 2 && keying.may_feed(step, *call);
  };
  for (auto first = work.begin(); work.end() - first > 2; ++first) {
    const auto is_same = [&](const Call* call) { return call->callee == (*first)->callee; };
    const auto again = std::find_if(first + 2, work.end(), is_same);
    if (again != work.end() && std::any_of(first + 1, again, feeds) &&
        ((*first)->callee.empty() || std::ranges::count_if(work, is_same) == 2))
      return true;
  }
  return false;
}

// update(inner, data, length), and no more.
bool only_feeds(FunctionId step, const Keying& keying) {
  const std::vector<Call>& calls = keying.graph[step].facts->calls;
  const auto feeds = [&](const Call& call) {
    return call.arguments >= 3 && std::popcount(call.forwarded) >= 2 && keying.may_feed(step, call);
  };
  return keying.graph[step].facts->line > keying.graph[keying.id].facts->line &&
         std::ranges::count_if(calls, is_work) == 1 && std::ranges::any_of(calls, feeds);
}

bool has_pads(const FunctionNode& node) { return weight_of(node.facts->clues, "hmac") >= kEnough; }

// The pads may lie in a helper, or in a routine that serves any digest, to which it hands its
// context (the first parameter), its key and the key's length.
bool sets_key(const CallGraph& graph, FunctionId id) {
  const auto hands_key_on = [&](const Site& site) {
    return has_pads(graph[site.callee]) && std::popcount(site.call->forwarded) >= 3 &&
           site.call->forwarded % 2 == 1 && graph[id].measure(kParameters) <= 4 &&
           !site.call->has(Call::kGivenLocal);
  };
  return has_pads(graph[id]) || std::ranges::any_of(graph[id].sites, hands_key_on);
}

}  // namespace

PlacedClues find_hmac_steps(const CallGraph& graph) {
  constexpr unsigned kNear = 200;  // Lines.
  PlacedClues clues;
  for (FunctionId keying = 0; keying < graph.size(); ++keying) {
    const FunctionFacts& pads = *graph[keying].facts;
    if (!sets_key(graph, keying)) continue;
    for (FunctionId id = 0; id < graph.size(); ++id) {
      const FunctionFacts& step = *graph[id].facts;
      if (step.line > pads.last_line + kNear || step.last_line + kNear < pads.line) continue;
      if (step.file != pads.file || !step.clues.empty() || step.measures[kParameters] > 4) continue;
      if (finishes_twice(id, {graph, keying})) {
        clues.emplace_back(
            id,
            Clue{"hmac", kFair, "finishes one digest and feeds it to another, beside HMAC's pads"});
      } else if (only_feeds(id, {graph, keying})) {
        clues.emplace_back(id, Clue{"hmac", kFair, "feeds the digest that HMAC's pads began"});
      }
    }
  }
  return clues;
}

}  // namespace offramp
