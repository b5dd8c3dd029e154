#include "train/learners/training.h"

#include <fmt/format.h>

#include <algorithm>

#include "packet/fields.h"
#include "support/error.h"
#include "support/progress.h"
#include "train/learners/learn.h"
#include "train/learners/polynomials.h"

namespace offramp {
namespace {

void point_out_unseen_classes(const Training& training) {
  const auto unseen = std::span(training.confusion.labels).subspan(training.model.labels.size());
  if (unseen.empty()) return;
  notice(fmt::format(
      "the test data has classes that the training data lacks, and their rows count as wrong: {}",
      fmt::join(unseen, ", ")));
}

// The one length that no tree can make proof against padding, as it hides which frames were short.
void point_out_length_sum(const Dataset& data) {
  if (std::ranges::count(data.features, kFields[kFlowLenSum].name, &Feature::name) == 0) return;
  notice(
      "flow.len_sum changes where a link pads short frames; train on captures from a link like the "
      "one to classify, or give --ignore flow.len_sum");
}

// Only trees can be blind to padding. For the others, say how much it matters.
void point_out_padding(const Dataset& data, const Model& model) {
  Dataset padded = data;
  Weights short_frames(data.size());
  const Weights weights = all_weights(data);
  for (size_t i = 0; i < data.width(); ++i) {
    const float floor = least_distinct_value(data.features[i]);
    for (size_t row = 0; row < data.size(); ++row) {
      if (data.row(row)[i] == 0 || data.row(row)[i] >= floor) continue;
      padded.values[row * data.width() + i] = floor;
      short_frames[row] = weights[row];
    }
  }
  const std::vector<uint32_t> before = predict_rows(model, data, short_frames);
  const std::vector<uint32_t> after = predict_rows(model, padded, short_frames);
  double changed = 0;
  for (size_t row = 0; row < data.size(); ++row)
    changed += before[row] != after[row] ? weights[row] : 0;
  if (changed == 0) return;
  notice(
      fmt::format("{} of the packets change class once a link pads them to 60 bytes; to avoid "
                  "that, use net.len in place of frame.len",
                  changed));
}

}  // namespace

Weights Course::taught() const {
  return other ? all_weights(data) : weights_of(data, {kFit, kValidation});
}

Weights Course::examined() const { return other ? all_weights(*other) : weights_of(data, {kTest}); }

void require_exam(const Course& course) {
  if (total(course.examined()) > 0) return;
  throw Error("the data is too small to keep any back for a score; add some, or give --test");
}

Training train(const Course& course, const Recipe& recipe) {
  std::vector<Weights> weightings = {all_weights(course.data)};
  if (!recipe.clusters) require_exam(course);
  if (!recipe.clusters && !course.other) weightings.push_back(course.taught());
  if (!has_trees(recipe.kind)) require_finite(course.exam());

  std::vector<Model> models = learn(course.data, recipe, weightings);
  Training training{.recipe = recipe, .model = std::move(models.front())};
  training.scored = models.size() > 1 ? std::move(models.back()) : training.model;
  if (!has_trees(recipe.kind)) point_out_padding(course.data, training.model);
  point_out_length_sum(course.data);
  if (recipe.clusters) return training;

  training.confusion = confusion_of(training.scored, course.exam(), course.examined());
  point_out_unseen_classes(training);
  return training;
}

}  // namespace offramp
