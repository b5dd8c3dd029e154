#include "scan/detect/roles.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <ranges>

#include "findings/algorithms.h"

namespace offramp {
namespace {

// The surer ties are made first: by calls down to a core, then up to one, then by sharing a file.
class Casting {
 public:
  Casting(const Hearing& hearing, std::span<Conclusion> conclusions)
      : hearing_(hearing),
        graph_(hearing.graph()),
        conclusions_(conclusions),
        is_cast_(graph_.size()) {}

  void run() {
    for (FunctionId id = 0; id < graph_.size(); ++id) {
      conclusions_[id].role = Role::kCore;
      conclusions_[id].core = id;
      if (!conclusions_[id].holds() || strength(id) >= kEnough) cast(id, Role::kCore, id, "");
    }
    follow_calls();
    for (int pass = 0; pass < 2; ++pass) {
      for (const std::vector<FunctionId>& file : hearing_.groups().by_file) join_file(file);
      follow_calls();
    }
    // What is left is only worth running.
    for (FunctionId id = 0; id < graph_.size(); ++id) {
      if (!is_cast_[id]) conclusions_[id].confidence *= kShownConfidence;
    }
  }

 private:
  float strength(FunctionId id) const {
    return weight_of(graph_[id].clues, conclusions_[id].algorithm);
  }

  float likeness(FunctionId id) const {
    const size_t algorithm = precedence_of(conclusions_[id].algorithm);
    return algorithm < known_algorithms().size() ? hearing_.likeness(id, algorithm) : 1;
  }

  bool is_cast_alike(FunctionId id, FunctionId other) const {
    return is_cast_[other] && conclusions_[other].holds() &&
           conclusions_[other].algorithm == conclusions_[id].algorithm;
  }

  void cast(FunctionId id, Role role, FunctionId beside, const std::string& tie) {
    Conclusion& conclusion = conclusions_[id];
    conclusion.role = role;
    conclusion.core = conclusions_[beside].core;
    conclusion.tie = tie;
    is_cast_[id] = true;
    std::vector<std::string>& evidence = conclusion.evidence;
    if (!evidence.empty() || conclusion.algorithm.empty()) return;
    for (const Clue& clue : graph_[id].clues) {
      if (clue.algorithm == conclusion.algorithm && std::ranges::count(evidence, clue.why) == 0)
        evidence.push_back(clue.why);
    }
    if (role == Role::kCore && (evidence.empty() || (strength(id) < kEnough && likeness(id) > 0.3)))
      evidence.push_back(
          fmt::format("its flow of data is like that of other {} code", conclusion.algorithm));
  }

  std::optional<FunctionId> largest_alike(FunctionId id, std::span<const FunctionId> others) const {
    std::optional<FunctionId> best;
    for (const FunctionId other : others) {
      if (is_cast_alike(id, other) && (!best || graph_[other].reach > graph_[*best].reach))
        best = other;
    }
    return best;
  }

  bool cast_as_wrapper(FunctionId id) {
    const auto callee = is_cast_[id] ? std::nullopt : largest_alike(id, graph_[id].callees);
    if (!callee) return false;
    cast(id, Role::kWrapper, *callee, "hands its work to " + graph_[*callee].facts->name);
    return true;
  }

  bool cast_as_part(FunctionId id) {
    const auto caller = is_cast_[id] ? std::nullopt : largest_alike(id, graph_[id].callers);
    if (!caller) return false;
    cast(id, Role::kPart, *caller, "is a step of " + graph_[*caller].facts->name);
    return true;
  }

  void follow_calls() {
    for (bool changed = true; changed;) {
      changed = false;
      for (const FunctionId id : std::views::join(graph_.bottom_up()))
        changed |= cast_as_wrapper(id);
      if (changed) continue;
      for (FunctionId id = 0; id < graph_.size(); ++id) changed |= cast_as_part(id);
    }
  }

  // In a large algorithm, a step between the two may be no finding itself.
  bool cast_as_distant_wrapper(FunctionId id) {
    if (stands_alone(family_of(conclusions_[id].algorithm))) return false;
    return std::ranges::any_of(graph_[id].callees, [&](FunctionId between) {
      const auto callee = largest_alike(id, graph_[between].callees);
      if (callee)
        cast(id, Role::kWrapper, *callee, "hands its work on to " + graph_[*callee].facts->name);
      return callee.has_value();
    });
  }

  // What no call ties to a core, such as a digest's init, joins one in its file. Failing that, it
  // is one itself, but only if it has some clue or a strong likeness.
  void join_file(std::vector<FunctionId> file) {
    std::ranges::stable_sort(file, std::greater(), [&](FunctionId id) { return strength(id); });
    for (const FunctionId id : file) {
      if (is_cast_[id] || cast_as_wrapper(id) || cast_as_part(id) || cast_as_distant_wrapper(id))
        continue;
      Conclusion& conclusion = conclusions_[id];
      const Family family = family_of(conclusion.algorithm);
      const auto neighbour = largest_alike(id, file);
      // A matcher that has passed its test needs nothing beside it.
      const bool is_whole = conclusion.algorithm == "regex" && conclusion.confidence == 1;
      if (neighbour && !is_whole && !stands_alone(family) && family != Family::kOther) {
        cast(id, Role::kPart, *neighbour, "works beside " + graph_[*neighbour].facts->name);
      } else if (strength(id) >= (family == Family::kText ? kHint : kTrace) ||
                 (likeness(id) > 0.5 && (strength(id) > 0 || conclusion.confidence > 0.6)) ||
                 family == Family::kOther || !conclusion.evidence.empty()) {
        cast(id, Role::kCore, id, "");
      }
    }
  }

  const Hearing& hearing_;
  const CallGraph& graph_;
  std::span<Conclusion> conclusions_;
  std::vector<bool> is_cast_;
};

}  // namespace

void assign_roles(const Hearing& hearing, std::span<Conclusion> conclusions) {
  Casting(hearing, conclusions).run();
}

}  // namespace offramp
