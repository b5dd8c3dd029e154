#include "train/learners/learn.h"

#include "support/parallel.h"
#include "train/grow.h"
#include "train/learners/boost.h"
#include "train/learners/polynomials.h"
#include "train/shared_thresholds.h"

namespace offramp {
namespace {

Model learn_one(const Dataset& data, const SortedColumns& columns, const Recipe& recipe,
                const Weights& weights) {
  switch (recipe.kind) {
    case Kind::kBoost:
      return learn_boost(data, weights, recipe.trees, recipe.size.depth);
    case Kind::kSvm:
      return learn_svm(data, weights);
    case Kind::kBayes:
      return learn_bayes(data, weights);
    case Kind::kKmeans:
      return learn_kmeans(data, weights, recipe.clusters);
    default:
      return to_model(data, grow(data, columns, recipe, weights));
  }
}

}  // namespace

std::vector<GrownTree> grow(const Dataset& data, const SortedColumns& columns, const Recipe& recipe,
                            const Weights& weights) {
  const auto grow_on = [&](const SortedColumns& allowed) {
    if (recipe.kind == Kind::kForest) {
      return grow_forest(data, allowed, weights, recipe.size, recipe.trees);
    }
    return std::vector{grow_tree(data, allowed, weights, recipe.size)};
  };
  std::vector<GrownTree> trees = grow_on(columns);
  if (!recipe.thresholds) return trees;
  return grow_on(share_thresholds(columns, trees, *recipe.thresholds));
}

std::vector<Model> learn(const Dataset& data, const Recipe& recipe,
                         std::span<const Weights> weightings) {
  SortedColumns columns;
  if (is_grown(recipe.kind)) columns = sort_columns(data, ShortFrames::kPadded);
  std::vector<Model> models(weightings.size());
  parallel_for(models.size(),
               [&](size_t i) { models[i] = learn_one(data, columns, recipe, weightings[i]); });
  return models;
}

Model learn(const Dataset& data, const Recipe& recipe, const Weights& weights) {
  return std::move(learn(data, recipe, std::span(&weights, 1))[0]);
}

}  // namespace offramp
