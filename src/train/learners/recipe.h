#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "train/grown_tree.h"

namespace offramp {

enum class Kind { kTree, kForest, kBoost, kSvm, kBayes, kKmeans };

// As `--model` takes them, in the same order.
inline constexpr std::array<std::string_view, 6> kKindNames = {"tree", "forest", "boost",
                                                               "svm",  "bayes",  "kmeans"};

// What to learn.
struct Recipe {
  Kind kind = Kind::kTree;
  TreeSize size;
  size_t trees = 1;                  // Of a forest, or rounds of boosting.
  std::optional<size_t> thresholds;  // The most that a tree or a forest may use in all.
  std::optional<size_t> clusters;    // For k-means on rows that have no labels.
};

// With the sizes that a switch can usually hold.
Recipe default_recipe(Kind kind);

// Whether train/grow.h makes its trees.
inline bool is_grown(Kind kind) { return kind == Kind::kTree || kind == Kind::kForest; }
inline bool has_trees(Kind kind) { return is_grown(kind) || kind == Kind::kBoost; }

// "forest of 10, depth 8"
std::string describe(const Recipe& recipe);

}  // namespace offramp
