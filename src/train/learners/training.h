// The whole job: learn, score on data that the learner did not see, and learn again from all of it.

#pragma once

#include <optional>

#include "dataset/dataset.h"
#include "dataset/metrics.h"
#include "train/learners/recipe.h"

namespace offramp {

// The data, and what to score on: other data if there is some, and otherwise its own test part.
struct Course {
  Dataset data;
  std::optional<Dataset> other;

  Weights taught() const;
  const Dataset& exam() const { return other ? *other : data; }
  Weights examined() const;
};

struct Training {
  Recipe recipe;
  Model model;          // Learnt from all the data.
  Model scored;         // Learnt from the part that is taught.
  Confusion confusion;  // Of `scored`. Empty where there are no labels.
};

// An error if the data is too small to keep any back.
void require_exam(const Course& course);

Training train(const Course& course, const Recipe& recipe);

}  // namespace offramp
