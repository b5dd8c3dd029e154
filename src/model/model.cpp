#include "model/model.h"

namespace offramp {

size_t score_count(const Model& model) {
  const size_t classes = model.labels.size() - (model.lead > 0 ? 1 : 0);
  return model.rule == Rule::kHighest ? classes : classes * (classes - 1) / 2;
}

std::vector<std::string> feature_names(const Model& model) {
  std::vector<std::string> names;
  names.reserve(model.features.size());
  for (const Feature& feature : model.features) names.push_back(feature.name);
  return names;
}

}  // namespace offramp
