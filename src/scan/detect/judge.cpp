#include "scan/detect/judge.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "findings/algorithms.h"
#include "support/parallel.h"

namespace offramp {
namespace {

std::vector<float> strengths_of_clues(const CallGraph& graph, std::string_view algorithm) {
  std::vector<float> strengths(graph.size());
  for (FunctionId id = 0; id < graph.size(); ++id)
    strengths[id] = std::min(weight_of(graph[id].clues, algorithm) / kStrong, 1.0F);
  return strengths;
}

// For each function, the weight of the different clues in its file.
std::vector<float> variety_of_clues(const CallGraph& graph, const Groups& groups,
                                    std::string_view algorithm) {
  std::vector<float> variety(graph.size());
  for (const std::vector<FunctionId>& file : groups.by_file) {
    std::set<std::string_view> seen;
    float total = 0;
    for (const FunctionId id : file) {
      for (const Clue& clue : graph[id].clues) {
        if (clue.algorithm == algorithm && seen.insert(clue.why).second) total += clue.weight;
      }
    }
    for (const FunctionId id : file) variety[id] = total;
  }
  return variety;
}

// For each function, the mean likeness of its file, in which large functions count for more.
std::vector<float> likeness_of_files(const CallGraph& graph, const Groups& groups,
                                     std::span<const float> likeness) {
  std::vector<float> means(graph.size());
  for (const std::vector<FunctionId>& file : groups.by_file) {
    float sum = 0;
    float total = 0;
    for (const FunctionId id : file) {
      const float size = std::sqrt(graph[id].measure(kInstructions));
      sum += size * likeness[id];
      total += size;
    }
    for (const FunctionId id : file) means[id] = sum / total;
  }
  return means;
}

bool reads_patterns(const FunctionNode& node) {
  const int special = count_among(node.compared_below, kPatternSyntax);
  return special >= 8 && special >= 2 * count_among(node.compared_below, kOtherSyntax);
}

// What holds enough evidence itself needs no good company, since it may be alone in its file.
void describe_surroundings(Traits& traits, const Surroundings& around, bool leans) {
  traits.add(around.callee, around.below);
  for (const float support : {around.caller, around.all_callers, around.above, around.file.best,
                              around.file.mean, around.data.best, around.data.mean}) {
    traits.add(leans ? support : 1);
  }
}

}  // namespace

class Hearing::Round {
 public:
  Round(const Hearing& hearing, const Beliefs& beliefs)
      : hearing_(hearing), graph_(hearing.graph_), beliefs_(beliefs) {
    for (const std::vector<float>& of_class : beliefs)
      around_.push_back(survey(graph_, hearing.groups_, of_class));
  }

  bool is_suggested(FunctionId id, size_t algorithm) const {
    const Clues& clues = graph_[id].clues;
    if (weight_of(clues, kNone) > 0 && hearing_.by_clues_[algorithm][id] < 1) return false;
    const Surroundings& around = around_[algorithm][id];
    const Algorithm& known = known_algorithms()[algorithm];
    const float weight = weight_of(clues, known.name);
    if (known.family == Family::kValue && weight == 0 && around.caller <= 0.5 &&
        (uses_up(id, algorithm) || calls_a_larger_algorithm(id)))
      return false;
    // In an interpreter's tangle of calls every function reaches every other, which says nothing.
    if (graph_[id].cycle_size > 20) return weight >= kEnough;
    if (around.callee > 0.25 || around.below > 0.5 || around.caller > 0.5) return true;
    // Generators of numbers and parsers of digits have much the motifs of CRCs and hashes.
    if (hearing_.likeness(id, algorithm) > (known.family == Family::kValue ? 0.3 : 0.1))
      return true;
    if (known.name == "regex" && reads_patterns(graph_[id])) return true;
    // Only the judge can tell a scan of routes from one of rules.
    if (known.family == Family::kLookup)
      return weight_of(clues, "lpm") + weight_of(clues, "ternary") >= kTrace;
    // Small look-alikes, such as a scrambler, often lie beside a CRC, which needs no neighbour.
    if (stands_alone(known.family)) return weight >= (known.name == "hash" ? kTrace : kHint);
    // Among thousands of functions some always resemble a compressor, so that alone is no reason.
    const bool resembles =
        hearing_.variety_[algorithm][id] > 0 && hearing_.opinion(id).of(algorithm) > 0.3;
    return weight > 0 || resembles || hearing_.file_likeness_[algorithm][id] > 0.2 ||
           (around.file.best > 0.5 && around.file.mean > 0.02);
  }

  Traits traits_of(FunctionId id, size_t algorithm) const {
    Traits traits = portray(graph_, id, algorithm);
    describe_evidence(traits, id, algorithm);
    describe_surroundings(traits, around_[algorithm][id], leans(id, algorithm));
    describe_surroundings(traits, hearing_.near_clues_[algorithm][id], leans(id, algorithm));
    describe_likeness(traits, id, algorithm);
    describe_neighbours(traits, id, algorithm);
    describe_rivals(traits, id, algorithm);
    describe_calls(traits, id, algorithm);
    return traits;
  }

 private:
  // Whether it only acts on the numbers that it gets from the algorithm, and hands none back.
  bool uses_up(FunctionId id, size_t algorithm) const {
    const auto gives_a_number = [&](const Site& site) {
      return serves(site.callee, algorithm) > 0.25 &&
             graph_[site.callee].measure(kReturnsInteger) > 0;
    };
    const auto is_kept = [&](const Site& site) {
      return serves(site.callee, algorithm) > 0.25 &&
             (site.call->has(Call::kReturned) || site.call->has(Call::kStoredInField) ||
              (site.call->has(Call::kPassedOn) && graph_[id].measure(kReturnsInteger) > 0) ||
              !gives_a_number(site));
    };
    return std::ranges::any_of(graph_[id].sites, gives_a_number) &&
           std::ranges::none_of(graph_[id].sites, is_kept);
  }

  // A compressor that keeps a CRC of its input is no CRC.
  bool calls_a_larger_algorithm(FunctionId id) const {
    for (size_t other = 0; other < around_.size(); ++other) {
      if (!stands_alone(known_algorithms()[other].family) && around_[other][id].callee > 0.5)
        return true;
    }
    return false;
  }

  // Whether it has too little evidence of its own, so that what stands around it matters.
  bool leans(FunctionId id, size_t algorithm) const {
    return hearing_.by_clues_[algorithm][id] < kEnough / kStrong;
  }

  void describe_evidence(Traits& traits, FunctionId id, size_t algorithm) const {
    const std::string_view name = known_algorithms()[algorithm].name;
    const float weight = weight_of(graph_[id].clues, name);
    const Opinion& opinion = hearing_.opinion(id);
    constexpr float kAmple = 10;
    traits.add(weight, opinion.of(algorithm),
               leans(id, algorithm) ? hearing_.variety_[algorithm][id] : kAmple);
    traits.add(opinion.of_none);
    const Surroundings& alike = hearing_.near_look_alikes_[id];
    traits.add(weight_of(graph_[id].clues, kNone) > 0, alike.callee, alike.below);
    for (const float doubt : {alike.caller, alike.file.mean, alike.data.mean})
      traits.add(leans(id, algorithm) ? doubt : 0);
  }

  void describe_likeness(Traits& traits, FunctionId id, size_t algorithm) const {
    const float heed = leans(id, algorithm) ? 1 : 0;
    float rival = 0;
    float rival_in_file = 0;
    for (size_t other = 0; other < beliefs_.size(); ++other) {
      if (other == algorithm) continue;
      rival = std::max(rival, hearing_.likeness(id, other));
      rival_in_file = std::max(rival_in_file, hearing_.file_likeness_[other][id]);
    }
    traits.add(hearing_.likeness_.alone[algorithm][id], hearing_.likeness(id, algorithm),
               leans(id, algorithm) ? hearing_.file_likeness_[algorithm][id] : 1);
    traits.add(rival, heed * rival_in_file);
    describe_surroundings(traits, hearing_.near_likeness_[algorithm][id], leans(id, algorithm));
  }

  // A step of a large algorithm lies between others. A sum or a search may lie anywhere.
  void describe_neighbours(Traits& traits, FunctionId id, size_t algorithm) const {
    const bool matters =
        leans(id, algorithm) && !stands_alone(known_algorithms()[algorithm].family);
    for (const auto* survey : {&around_, &hearing_.near_clues_, &hearing_.near_likeness_}) {
      const Company& before = (*survey)[algorithm][id].before;
      const Company& after = (*survey)[algorithm][id].after;
      for (const float support : {before.best, after.best, std::min(before.best, after.best),
                                  std::midpoint(before.mean, after.mean)}) {
        traits.add(matters ? support : 1);
      }
    }
  }

  // Other classes, apart by whether they may be built on this one, as HMAC is on a digest.
  void describe_rivals(Traits& traits, FunctionId id, size_t algorithm) const {
    const float heed = leans(id, algorithm) ? 1 : 0;
    const auto describe = [&](size_t first, size_t last) {
      std::array<float, 5> best{};
      for (size_t other = first; other < last; ++other) {
        const Surroundings& around = around_[other][id];
        const float lead = hearing_.by_clues_[other][id] - hearing_.by_clues_[algorithm][id];
        const std::array seen = {lead, around.callee, around.below, heed * around.caller,
                                 heed * around.file.mean};
        for (size_t i = 0; i < best.size(); ++i) best[i] = std::max(best[i], seen[i]);
      }
      for (const float trait : best) traits.add(trait);
    };
    describe(0, algorithm);
    describe(algorithm + 1, beliefs_.size());
  }

  // How far a call of this function is work for the algorithm.
  float serves(FunctionId callee, size_t algorithm) const {
    float belief = beliefs_[algorithm][callee];
    if (known_algorithms()[algorithm].family != Family::kMac) return belief;
    for (size_t other = 0; other < beliefs_.size(); ++other) {
      if (known_algorithms()[other].family == Family::kDigest)
        belief = std::max(belief, beliefs_[other][callee]);
    }
    return belief;
  }

  // A wrapper hands its own arguments on and the result back. A mere caller acts on the result,
  // amid other work.
  void describe_calls(Traits& traits, FunctionId id, size_t algorithm) const {
    const FunctionNode& node = graph_[id];
    Call use;
    double uses = 0;
    FunctionId largest_use = id;
    float clue_in_loop = 0;
    bool in_same_file = false;
    for (const Site& site : node.sites) {
      if (site.callee == id) continue;
      if (site.call->has(Call::kInLoop))
        clue_in_loop = std::max(clue_in_loop, hearing_.by_clues_[algorithm][site.callee]);
      if (serves(site.callee, algorithm) < 0.4) continue;
      use.traits |= site.call->traits;
      use.forwarded |= site.call->forwarded;
      in_same_file |= graph_[site.callee].facts->file == node.facts->file;
      if (uses++ == 0 || graph_[site.callee].reach > graph_[largest_use].reach)
        largest_use = site.callee;
    }
    double for_it = 0;
    double for_others = 0;
    double other_callees = 0;
    for (const FunctionId callee : node.callees) {
      const float share = serves(callee, algorithm);
      const double size = std::sqrt(std::min(graph_[callee].reach, 1e4));
      for_it += share * size;
      // An accessor or a byte swap is no work of its own.
      if (graph_[callee].reach < 80 && graph_[callee].foreign_calls == 0) continue;
      for_others += (1 - share) * size;
      other_callees += 1 - share;
    }
    traits.add(clue_in_loop, in_same_file, for_it / (1 + for_it + for_others),
               use.has(Call::kReturned),
               std::popcount(use.forwarded) / std::max<double>(node.measure(kParameters), 1));
    traits.add(other_callees + node.foreign_calls, use.has(Call::kCompared),
               use.has(Call::kIndexes), use.has(Call::kStoredInField));
    const FunctionNode& largest = graph_[largest_use];
    traits.add(uses > 0 ? largest.measure(kParameters) - node.measure(kParameters) : 0,
               uses > 0 && largest.measure(kReturnsInteger) != node.measure(kReturnsInteger));
    traits.add(uses, use.has(Call::kInLoop), use.has(Call::kTested), use.has(Call::kPassedOn));
    traits.add(use.has(Call::kGivenLocal), use.has(Call::kStoredInInput),
               use.has(Call::kGivenEntry), use.has(Call::kGivenText), use.has(Call::kHandedOver));
  }

  const Hearing& hearing_;
  const CallGraph& graph_;
  const Beliefs& beliefs_;
  std::vector<std::vector<Surroundings>> around_;
};

Hearing::Hearing(const CallGraph& graph, const ScanModel& model)
    : graph_(graph),
      opinions_(classify(graph, model)),
      likeness_(liken(graph, model.motifs)),
      groups_(graph),
      near_look_alikes_(survey(graph, groups_, strengths_of_clues(graph, kNone))) {
  for (const Algorithm& algorithm : known_algorithms()) {
    by_clues_.push_back(strengths_of_clues(graph, algorithm.name));
    variety_.push_back(variety_of_clues(graph, groups_, algorithm.name));
    near_clues_.push_back(survey(graph, groups_, by_clues_.back()));
  }
  for (const std::vector<float>& of_class : likeness_.with_callees) {
    near_likeness_.push_back(survey(graph, groups_, of_class));
    file_likeness_.push_back(likeness_of_files(graph, groups_, of_class));
  }
}

std::vector<Case> Hearing::cases(const Beliefs& beliefs) const {
  const Round round(*this, beliefs);
  std::vector<Case> found;
  for (size_t algorithm = 0; algorithm < beliefs.size(); ++algorithm) {
    for (FunctionId id = 0; id < graph_.size(); ++id) {
      if (round.is_suggested(id, algorithm))
        found.push_back({id, algorithm, round.traits_of(id, algorithm)});
    }
  }
  return found;
}

Beliefs Hearing::reconsider(const Beliefs& beliefs, const Judge& judge) const {
  Beliefs next(beliefs.size(), std::vector<float>(graph_.size()));
  const std::vector<Case> all = cases(beliefs);
  parallel_for(all.size(), [&](size_t i) {
    next[all[i].algorithm][all[i].function] = judge.belief(all[i].traits.values);
  });
  return next;
}

}  // namespace offramp
