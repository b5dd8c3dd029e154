// What `corpus` prints, as text or as JSON.

#pragma once

#include <span>
#include <string>

#include "scan/corpus/experiment.h"

namespace offramp {

std::string corpus_summary(const Packages& packages, std::span<const Sample> samples, bool as_json);
std::string evaluation_summary(const Evaluation& evaluation, bool with_mistakes, bool as_json);
std::string experiment_summary(const Experiment& experiment, bool as_json);

}  // namespace offramp
