#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "dataset/dataset.h"

namespace offramp {

// Further parameters, by XGBoost's names.
using BoostSettings = std::map<std::string, std::string>;

// Gradient boosting, by XGBoost. Each round adds a tree for each class, or one for two classes.
Model learn_boost(const Dataset& data, const Weights& weights, size_t rounds, size_t depth,
                  const BoostSettings& settings = {});

}  // namespace offramp
