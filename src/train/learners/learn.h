#pragma once

#include <span>
#include <vector>

#include "dataset/dataset.h"
#include "train/learners/recipe.h"
#include "train/sorted_columns.h"

namespace offramp {

// A model for each of the weightings. They share what can be shared, and the cores.
std::vector<Model> learn(const Dataset& data, const Recipe& recipe,
                         std::span<const Weights> weightings);

Model learn(const Dataset& data, const Recipe& recipe, const Weights& weights);

// The trees of a recipe for a tree or a forest.
std::vector<GrownTree> grow(const Dataset& data, const SortedColumns& columns, const Recipe& recipe,
                            const Weights& weights);

}  // namespace offramp
