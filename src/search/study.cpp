#include "search/study.h"

#include <algorithm>
#include <numeric>

#include "support/progress.h"
#include "train/learners/learn.h"
#include "train/random.h"
#include "train/sampling.h"

namespace offramp {
namespace {

constexpr size_t kShuffledRows = 20000;
constexpr size_t kDepthsShown = 20;

// A row which often occurs is often there, so that each of its copies is shuffled alone.
Dataset spread_sample(const Dataset& data, const Weights& weights) {
  Dataset sample{.features = data.features, .labels = data.labels};
  const Weights counts = thin_out(weights, kShuffledRows);
  for (size_t row = 0; row < data.size(); ++row) {
    for (auto copies = static_cast<size_t>(counts[row]); copies > 0; --copies) {
      std::ranges::copy(data.row(row), std::back_inserter(sample.values));
      sample.classes.push_back(data.classes[row]);
    }
  }
  return sample;
}

std::vector<double> feature_importance(const Course& course, const Training& training) {
  const Dataset sample = spread_sample(course.exam(), course.examined());
  const auto score = [&](const Dataset& rows) {
    return accuracy(confusion_of(training.scored, rows, Weights(rows.size(), 1)));
  };
  const double unshuffled = score(sample);
  std::vector<double> losses;
  Random random(0);
  for (size_t feature = 0; feature < sample.width(); ++feature) {
    Dataset shuffled = sample;
    const auto value = [&](size_t row) -> float& {
      return shuffled.values[row * sample.width() + feature];
    };
    for (size_t row = 1; row < sample.size(); ++row)
      std::swap(value(row), value(random.below(row + 1)));
    losses.push_back(unshuffled - score(shuffled));
    progress("Weighing fields", feature + 1, sample.width());
  }
  return losses;
}

std::vector<Trial> trials_by_depth(const Course& course, const Recipe& recipe,
                                   const Device& device) {
  Recipe tried = recipe.kind == Kind::kForest ? Recipe{recipe.kind, {}, recipe.trees} : Recipe();
  tried.size.depth = kDepthsShown;
  const SortedColumns columns = sort_columns(course.data, ShortFrames::kPadded);
  const std::vector<GrownTree> trees = grow(course.data, columns, tried, course.taught());

  std::vector<size_t> all(course.data.width());
  std::iota(all.begin(), all.end(), 0);
  std::vector<Trial> trials;
  for (tried.size.depth = 1; tried.size.depth <= kDepthsShown; ++tried.size.depth) {
    const Model model = to_model(course.data, trees, tried.size);
    const bool may_fit = trials.empty() || trials.back().footprint.fits();
    trials.push_back(
        {tried, all, accuracy(confusion_of(model, course.exam(), course.examined())),
         may_fit ? footprint_of(model, device) : Footprint{.shortfall = "still more"}});
    progress("Trying depths", tried.size.depth, kDepthsShown);
  }
  return trials;
}

}  // namespace

Study study(const Course& course, const Training& training, const Device& device) {
  return {feature_importance(course, training), trials_by_depth(course, training.recipe, device),
          device};
}

}  // namespace offramp
