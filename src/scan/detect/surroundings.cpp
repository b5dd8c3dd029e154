#include "scan/detect/surroundings.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

namespace offramp {
namespace {

constexpr float kFading = 0.8F;

void look_down(const CallGraph& graph, std::span<const float> beliefs,
               std::span<Surroundings> around, FunctionId id) {
  Surroundings& own = around[id];
  for (const FunctionId callee : graph[id].callees) {
    if (callee == id) continue;
    own.callee = std::max(own.callee, beliefs[callee]);
    own.below = std::max({own.below, beliefs[callee], kFading * around[callee].below});
  }
}

void look_up(const CallGraph& graph, std::span<const float> beliefs, std::span<Surroundings> around,
             FunctionId id) {
  Surroundings& own = around[id];
  bool is_first = true;
  for (const FunctionId caller : graph[id].callers) {
    if (caller == id) continue;
    const float through = std::max(beliefs[caller], kFading * around[caller].above);
    own.caller = std::max(own.caller, beliefs[caller]);
    own.all_callers = is_first ? beliefs[caller] : std::min(own.all_callers, beliefs[caller]);
    own.above = is_first ? through : std::min(own.above, through);
    is_first = false;
  }
}

void look_across(std::span<const FunctionId> members, std::span<const float> beliefs,
                 std::span<Surroundings> around, Company Surroundings::* which) {
  float sum = 0;
  float best = 0;
  float second = 0;
  for (const FunctionId id : members) {
    sum += beliefs[id];
    second = std::max(second, std::min(best, beliefs[id]));
    best = std::max(best, beliefs[id]);
  }
  if (best == 0) return;
  for (const FunctionId id : members) {
    const Company others{beliefs[id] == best ? second : best, (sum - beliefs[id]) / members.size()};
    if (others.mean > (around[id].*which).mean) around[id].*which = others;
  }
}

void look_along(auto&& functions, std::span<const float> beliefs, std::span<Surroundings> around,
                Company Surroundings::* which) {
  Company passed;
  for (const FunctionId id : functions) {
    around[id].*which = passed;
    passed = {std::max(beliefs[id], kFading * passed.best),
              std::lerp(beliefs[id], passed.mean, kFading)};
  }
}

}  // namespace

Groups::Groups(const CallGraph& graph) {
  using Key = std::pair<size_t, std::string_view>;
  constexpr size_t kAnyUnit = SIZE_MAX;
  std::map<Key, std::vector<FunctionId>> files;
  std::map<Key, std::vector<FunctionId>> data;
  for (FunctionId id = 0; id < graph.size(); ++id) {
    const FunctionNode& node = graph[id];
    files[{node.unit, node.facts->file}].push_back(id);
    for (const std::string& name : node.facts->structures) data[{kAnyUnit, name}].push_back(id);
    for (const std::string& name : node.facts->tables_read) data[{node.unit, name}].push_back(id);
  }
  for (auto& [key, members] : files) {
    std::ranges::stable_sort(members, {}, [&](FunctionId id) { return graph[id].facts->line; });
    by_file.push_back(std::move(members));
  }
  for (auto& [key, members] : data) {
    if (members.size() > 1) by_data.push_back(std::move(members));
  }
}

std::vector<Surroundings> survey(const CallGraph& graph, const Groups& groups,
                                 std::span<const float> beliefs) {
  std::vector<Surroundings> around(graph.size());
  // Functions that call each other need a second pass to hear of each other.
  const auto visit = [&](const std::vector<FunctionId>& group, auto look) {
    for (size_t pass = 0; pass < std::min<size_t>(group.size(), 2); ++pass) {
      for (const FunctionId id : group) look(graph, beliefs, around, id);
    }
  };
  for (const auto& group : graph.bottom_up()) visit(group, look_down);
  for (const auto& group : std::views::reverse(graph.bottom_up())) visit(group, look_up);
  for (const auto& file : groups.by_file) {
    look_across(file, beliefs, around, &Surroundings::file);
    look_along(file, beliefs, around, &Surroundings::before);
    look_along(std::views::reverse(file), beliefs, around, &Surroundings::after);
  }
  for (const auto& users : groups.by_data) look_across(users, beliefs, around, &Surroundings::data);
  return around;
}

}  // namespace offramp
