#pragma once

#include <cstddef>

#include "dataset/dataset.h"

namespace offramp {

// Gradient boosting, by XGBoost. Each round adds a tree for each class, or one for two classes.
Model learn_boost(const Dataset& data, const Weights& weights, size_t rounds, size_t depth);

}  // namespace offramp
