#include "model/unsure.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"

namespace offramp {

bool has_confidence(const Model& model) {
  if (model.scale == Scale::kProbability) return std::holds_alternative<Forest>(model.form);
  return model.scale == Scale::kLogOdds && model.rule == Rule::kHighest;
}

Model with_unsure(Model model, double min_confidence) {
  if (!(min_confidence > 0 && min_confidence < 1)) {
    throw Error("a confidence lies between 0 and 1, as 0.9 does; {} does not", min_confidence);
  }
  if (!has_confidence(model)) {
    throw Error(
        "this model's scores are not probabilities, so it has no confidence; send chosen classes "
        "to the host instead");
  }
  if (model.scale == Scale::kProbability) {
    // A score of its own, which wins where every probability is lower.
    std::get<Forest>(model.form).bias.push_back(min_confidence);
  } else if (min_confidence > 0.5) {
    model.lead = std::log(min_confidence / (1 - min_confidence));
  } else {
    throw Error(
        "this model's best class always beats the next with a confidence of 0.5; ask for more than "
        "that");
  }
  std::string label = "unsure";
  while (std::ranges::count(model.labels, label) > 0) label += '?';
  model.labels.push_back(label);
  return model;
}

}  // namespace offramp
