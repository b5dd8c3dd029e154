// The functions of a project, joined across files to their callees and their tables.

#pragma once

#include <cstdint>
#include <vector>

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
  double reach = 0;          // Instructions, with those of its callees, each counted once a caller.
  uint64_t fingerprint = 0;  // Changes with any file that it reaches.

  Symbol symbol() const { return {unit, facts->symbol}; }
  float measure(Measure which) const { return facts->measures[which]; }
};

class CallGraph {
 public:
  explicit CallGraph(const Project& project);
  CallGraph(const CallGraph&) = delete;

  size_t size() const { return nodes_.size(); }
  const FunctionNode& operator[](FunctionId id) const { return nodes_[id]; }

  // Callees come before their callers; functions that call each other are one group.
  const std::vector<std::vector<FunctionId>>& bottom_up() const { return groups_; }

 private:
  void summarise(const std::vector<FunctionId>& group);

  std::vector<UnitFacts> units_;
  std::vector<FunctionNode> nodes_;
  std::vector<std::vector<FunctionId>> groups_;
};

}  // namespace offramp
