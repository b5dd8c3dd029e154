#include "model/unsure.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"

namespace offramp {

Model with_unsure(Model model, double min_confidence) {
  if (!(min_confidence > 0 && min_confidence < 1)) {
    throw Error("a confidence lies between 0 and 1, as 0.9 does; {} does not", min_confidence);
  }
  auto* forest = std::get_if<Forest>(&model.form);
  if (model.scale == Scale::kProbability && forest != nullptr) {
    // A score of its own, which wins where every probability is lower.
    forest->bias.push_back(min_confidence);
  } else if (model.scale == Scale::kLogOdds && model.rule == Rule::kHighest) {
    if (min_confidence <= 0.5) {
      throw Error(
          "this model's best class always beats the next with a confidence of 0.5; "
          "ask for more than that");
    }
    model.lead = std::log(min_confidence / (1 - min_confidence));
  } else {
    throw Error(
        "this model's scores are not probabilities, so it has no confidence; "
        "send chosen classes to the host instead");
  }
  std::string label = "unsure";
  while (std::ranges::count(model.labels, label) > 0) label += '?';
  model.labels.push_back(label);
  return model;
}

}  // namespace offramp
