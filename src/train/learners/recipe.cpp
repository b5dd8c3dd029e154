#include "train/learners/recipe.h"

#include <fmt/core.h>

namespace offramp {
namespace {

std::string describe_kind(const Recipe& recipe) {
  switch (recipe.kind) {
    case Kind::kTree:
      return "tree";
    case Kind::kForest:
      return fmt::format("forest of {}", recipe.trees);
    case Kind::kBoost:
      return fmt::format("{} rounds of boosting", recipe.trees);
    case Kind::kSvm:
      return "linear SVM";
    case Kind::kBayes:
      return "naive Bayes";
    case Kind::kKmeans:
      return "k-means";
  }
  return "";
}

}  // namespace

Recipe default_recipe(Kind kind) {
  switch (kind) {
    case Kind::kTree:
      return {.kind = kind, .size = {.depth = 11}};
    case Kind::kForest:
      return {.kind = kind, .size = {.depth = 8}, .trees = 10};
    case Kind::kBoost:
      return {.kind = kind, .size = {.depth = 5}, .trees = 10};
    default:
      return {.kind = kind};
  }
}

std::string describe(const Recipe& recipe) {
  constexpr TreeSize kAny;
  std::string text = describe_kind(recipe);
  if (recipe.size.depth != kAny.depth) text += fmt::format(", depth {}", recipe.size.depth);
  if (recipe.size.leaves != kAny.leaves) text += fmt::format(", {} leaves", recipe.size.leaves);
  if (recipe.thresholds) text += fmt::format(", {} thresholds", *recipe.thresholds);
  if (recipe.clusters) text += fmt::format(", {} clusters", *recipe.clusters);
  return text;
}

}  // namespace offramp
