// Most functions of an algorithm hold no clue of their own. A digest's update step is known by the
// rounds that it calls, MixColumns by its callers, and a key schedule by its file and its context.

#pragma once

#include <span>
#include <vector>

#include "scan/detect/graph.h"

namespace offramp {

// How likely the other members of a group are to be of the class.
struct Company {
  float best = 0;
  float mean = 0;
};

// What is believed of the functions around one function, for one class.
struct Surroundings {
  float callee = 0;       // The likeliest of its callees.
  float below = 0;        // The likeliest of all that it reaches, fading with each call.
  float caller = 0;       // The likeliest of its callers.
  float all_callers = 0;  // The least likely of them.
  float above = 0;        // How surely every way to it passes through the class.
  Company file;
  Company data;  // Of the structure or table, among those that it uses, that says the most.
  // An algorithm's functions mostly stand together in their file. Both fade with each one between.
  Company before;
  Company after;
};

// Functions that belong together, though they may not call each other.
struct Groups {
  explicit Groups(const CallGraph& graph);

  std::vector<std::vector<FunctionId>> by_file;  // Each in the order of its lines.
  std::vector<std::vector<FunctionId>> by_data;
};

// `beliefs` has the probability of the class for each function.
std::vector<Surroundings> survey(const CallGraph& graph, const Groups& groups,
                                 std::span<const float> beliefs);

}  // namespace offramp
