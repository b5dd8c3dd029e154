// Evidence says that an algorithm is in a function or below it. Whether it is the function's main
// job is another question: send_frame() calls crc32() too. A logistic regression for each role
// answers it, from traits that are the same for every class, and its answer is the confidence.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "findings/finding.h"
#include "scan/detect/graph.h"

namespace offramp {

// What has been concluded of a function. Its algorithm is empty if nothing has.
struct Conclusion {
  std::string algorithm;
  Role role = Role::kCore;
  double confidence = 0;
  FunctionId core = 0;
  int distance = 0;  // In calls, from the core.
  std::vector<std::string> evidence;

  bool holds() const { return confidence >= kShownConfidence; }
};

// A proposal that a function's main job is an algorithm.
struct Case {
  FunctionId function = 0;
  Conclusion proposal;
  float support = 0;       // The weight of all that speaks for the class.
  double probability = 0;  // The network's, for the class.
};

std::vector<double> judge_row(const CallGraph& graph, std::span<const Conclusion> conclusions,
                              const Case& at_hand);

}  // namespace offramp
