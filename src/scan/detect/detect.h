// From clues and the network's opinions to conclusions.
//
// A function with enough support for a class is proposed as a core; one that calls a finding, as a
// wrapper; one that only a finding calls, as a part. A judge weighs each proposal. It all happens
// twice, since what the first round finds in a file supports the weaker clues there: a digest's
// initial state counts only beside that digest's rounds.

#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "scan/detect/classify.h"
#include "scan/detect/judge.h"

namespace offramp {

// The confidence in a case, given its row. Training puts the true answer in a judge's place.
using Judge = std::function<double(const Case&, std::span<const double> row)>;

Judge judge_of(const ScanModel& model);

// One conclusion for each function. Those in `settled`, which running the code gave, stay as they
// are, and their callers are judged by them.
std::vector<Conclusion> detect(const CallGraph& graph, std::span<const Opinion> opinions,
                               const Judge& judge,
                               const std::map<FunctionId, Conclusion>& settled = {});

}  // namespace offramp
