#include "scan/detect/judge.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "findings/algorithms.h"
#include "scan/detect/classify.h"

namespace offramp {
namespace {

// How a function's calls divide between the algorithm and other work.
struct CallProfile {
  Call to_algorithm;  // All such calls as one.
  bool in_same_file = false;
  double algorithm_size = 0;
  double other_size = 0;
  size_t other_callees = 0;
  std::set<std::string> other_algorithms;
};

// An accessor or a byte swap is no work of its own.
bool is_slight(const FunctionNode& node) { return node.reach < 80 && node.foreign_calls == 0; }

CallProfile profile_calls(const CallGraph& graph, std::span<const Conclusion> conclusions,
                          const Case& at_hand) {
  const FunctionNode& node = graph[at_hand.function];
  const auto is_algorithm = [&](FunctionId id) {
    const std::string& below = conclusions[id].algorithm;
    const std::string& proposed = at_hand.proposal.algorithm;
    return conclusions[id].holds() &&
           (below == proposed || (proposed == "hmac" && family_of(below) == Family::kDigest));
  };
  CallProfile profile;
  for (const Site& site : node.sites) {
    if (!is_algorithm(site.callee)) continue;
    profile.to_algorithm.traits |= site.call->traits;
    profile.to_algorithm.forwarded |= site.call->forwarded;
  }
  for (const FunctionId callee : node.callees) {
    const double size = std::sqrt(std::min(graph[callee].reach, 1e4));
    if (is_algorithm(callee)) {
      profile.algorithm_size += size;
      profile.in_same_file |= graph[callee].facts->file == node.facts->file;
    } else if (!is_slight(graph[callee])) {
      profile.other_size += size;
      ++profile.other_callees;
      if (conclusions[callee].holds())
        profile.other_algorithms.insert(conclusions[callee].algorithm);
    }
  }
  return profile;
}

// Whether the algorithm is used as one function that returns its result, and not as a library.
bool gives_an_answer(const std::string& algorithm, const FunctionNode& core) {
  const Family family = family_of(algorithm);
  return family == Family::kValue || family == Family::kLookup ||
         (family == Family::kText && core.reach < 400) || (algorithm == "rsa" && core.reach < 100);
}

// The C library's input and output, which no algorithm needs.
bool does_input_or_output(const FunctionNode& node) {
  static const std::set<std::string_view> names = {
      "printf", "fprintf", "puts",  "fputs", "putchar", "fgets", "fopen",    "fread",
      "fwrite", "read",    "write", "send",  "sendto",  "recv",  "recvfrom", "syslog"};
  return std::ranges::any_of(node.facts->calls, [](const Call& call) {
    return !call.has(Call::kPlumbing) && names.contains(call.callee);
  });
}

void append(std::vector<double>& row, auto... values) { (row.push_back(values), ...); }

}  // namespace

std::vector<double> judge_row(const CallGraph& graph, std::span<const Conclusion> conclusions,
                              const Case& at_hand) {
  const FunctionNode& node = graph[at_hand.function];
  const CallProfile calls = profile_calls(graph, conclusions, at_hand);
  const auto any_call = [&](Call::Trait trait) {
    return std::ranges::any_of(node.facts->calls, [&](const Call& call) {
      return call.has(trait) && !call.has(Call::kPlumbing);
    });
  };
  const auto scaled = [&](Measure which) { return std::log1p(node.measure(which)); };
  const Family family = family_of(at_hand.proposal.algorithm);
  const bool answers = gives_an_answer(at_hand.proposal.algorithm, graph[at_hand.proposal.core]);
  const bool large = !answers && (family == Family::kPublicKey || family == Family::kText);
  // Code that holds a cipher's or a digest's own constants is that, whatever helpers it calls.
  const bool is_unmistakable =
      !answers && !large && weight_of(node.clues, at_hand.proposal.algorithm) >= kFair;
  const double other_work =
      is_unmistakable ? 0 : std::log1p(calls.other_callees + node.foreign_calls);

  // The evidence.
  std::vector<double> row;
  const float own_weight = weight_of(node.clues, at_hand.proposal.algorithm);
  const bool is_core = at_hand.proposal.role == Role::kCore;
  append(row, std::min(at_hand.support, 1.5F), is_core ? 0 : std::min(own_weight, kStrong),
         is_core ? 0 : at_hand.probability);
  append(row, family == Family::kLookup, large && family == Family::kPublicKey,
         large && family == Family::kText);

  // What else the function does. Public-key and text algorithms are made of many functions anyway.
  // Bit operations mark a mode or a step; in a core, the clues have counted them already.
  const float bit_work =
      is_core ? 0 : node.measure(kXors) + node.measure(kShifts) + node.measure(kMasks);
  append(row, scaled(kInstructions), bit_work / (1 + node.measure(kInstructions)),
         node.measure(kLoops) > 0);
  append(row, large ? 0 : other_work, large ? other_work : 0,
         large ? 0 : calls.other_algorithms.size());
  append(row, any_call(Call::kGivenText), any_call(Call::kComparesMemory),
         node.measure(kParameters) == 0);

  append(row, does_input_or_output(node), large ? 0 : scaled(kFieldStores));

  // How it uses the algorithm.
  const Call& use = calls.to_algorithm;
  const double handed_on =
      std::popcount(use.forwarded) / std::max<double>(node.measure(kParameters), 1);
  append(row, handed_on, use.forwarded != 0, calls.in_same_file);
  append(row, calls.algorithm_size / (1 + calls.algorithm_size + calls.other_size),
         std::min(at_hand.proposal.distance, 4));

  // Where the answer is a return value, a wrapper hands it back, and a mere caller acts on it.

  const bool returned = use.has(Call::kReturned);
  append(row, answers, answers * scaled(kInstructions), answers * scaled(kFieldStores),
         answers * other_work);
  append(row, answers && returned, answers && use.has(Call::kStoredInField),
         answers && use.has(Call::kPassedOn));
  append(row, answers && (use.has(Call::kCompared) || (use.has(Call::kTested) && !returned)),
         answers && use.has(Call::kIndexes));
  return row;
}

}  // namespace offramp
