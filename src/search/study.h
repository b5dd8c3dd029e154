// What a report tells beyond the score. All of it is measured on the test data.

#pragma once

#include <vector>

#include "search/trial.h"
#include "train/learners/training.h"

namespace offramp {

struct Study {
  // For each feature, the accuracy that is lost if its values are shuffled among the rows.
  std::vector<double> importance;
  // Depth 1, 2 and so on: of the recipe's forest, or else of one tree. Footprints go as far as the
  // first that does not fit.
  std::vector<Trial> by_depth;
  Device device;
};

Study study(const Course& course, const Training& training, const Device& device);

}  // namespace offramp
