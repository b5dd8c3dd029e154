// The functions of a project, joined across files to their callees and their tables.

#pragma once

#include <climits>
#include <cstdint>
#include <vector>

#include "scan/detect/scrutiny.h"
#include "scan/evidence/facts.h"
#include "scan/ir/project.h"

namespace offramp {

using FunctionId = uint32_t;

struct Site {
  const Call* call;
  FunctionId callee;
};

struct FunctionNode {
  size_t unit = 0;
  const FunctionFacts* facts = nullptr;
  Clues clues;              // Its own, and those of its tables and of what fills them.
  std::vector<Site> sites;  // Its calls to functions of the project.
  std::vector<FunctionId> callees;
  std::vector<FunctionId> callers;
  std::vector<FunctionId> initialisers;
  size_t foreign_calls = 0;  // How many functions outside the project it calls, plumbing aside.
  bool is_recursive = false;
  size_t cycle_size = 1;     // How many functions call each other with it.
  double reach = 0;          // Instructions, with those of its callees, each counted once a caller.
  uint64_t fingerprint = 0;  // Changes with any file that it reaches.

  // For each measure, 1 if it has some itself, and half as much for each call to the nearest.
  Measures nearness{};
  Characters compared_below;  // By it, or by what it reaches within its file.
  Characters compared_in_file;
  std::bitset<kMeasureCount> in_file;  // The measures of which its file has some.
  Scrutiny scrutiny;

  Symbol symbol() const { return {unit, facts->symbol}; }
  float measure(Measure which) const { return facts->measures[which]; }
  bool has_within(int calls, Measure which) const {
    return nearness[which] * float(1 << calls) >= 1;
  }
};

// What a shape that spans several functions says of each.
using PlacedClues = std::vector<std::pair<FunctionId, Clue>>;

class CallGraph {
 public:
  explicit CallGraph(const Project& project);
  CallGraph(const CallGraph&) = delete;

  size_t size() const { return nodes_.size(); }
  const FunctionNode& operator[](FunctionId id) const { return nodes_[id]; }

  // The function and the nearest few dozen that it reaches, each with its distance in calls.
  std::vector<std::pair<FunctionId, int>> nearest_below(FunctionId id, int depth = INT_MAX) const;

  // Callees come before their callers; functions that call each other are one group.
  const std::vector<std::vector<FunctionId>>& bottom_up() const { return groups_; }

 private:
  void summarise(const std::vector<FunctionId>& group);

  std::vector<UnitFacts> units_;
  std::vector<FunctionNode> nodes_;
  std::vector<std::vector<FunctionId>> groups_;
};

}  // namespace offramp
