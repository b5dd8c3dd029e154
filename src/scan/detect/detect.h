// From clues and the network's opinions to conclusions.
//
// The judges speak in turn, and each hears what the one before believed of a function's neighbours.
// So the first finds a digest's rounds, and later ones its update step and its initial state, which
// counts only beside those rounds. Each finding then gets its role, its core and its reasons.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "findings/finding.h"
#include "scan/detect/judge.h"

namespace offramp {

// What has been concluded of a function. Its algorithm is empty if nothing suggests one.
struct Conclusion {
  std::string algorithm;
  Role role = Role::kCore;
  double confidence = 0;
  FunctionId core = 0;
  std::string tie;  // What joins it to its core, if it is none itself.
  std::vector<std::string> evidence;

  bool holds() const { return confidence >= kShownConfidence; }
};

// One conclusion for each function. Those in `settled`, which running the code gave, keep their
// class, confidence and evidence, and their neighbours are judged by them.
std::vector<Conclusion> detect(const Hearing& hearing, const ScanModel& model,
                               const std::map<FunctionId, Conclusion>& settled = {});

}  // namespace offramp
