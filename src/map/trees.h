// Trees: a table for each feature, then a table for each tree.
//
// A feature's table answers, at once, every question that the trees ask of that feature, with one
// bit for each. A path through a tree fixes some of those bits, so it is one ternary entry.

#pragma once

#include <span>

#include "map/map.h"
#include "map/subtrees.h"

namespace offramp {

// Adds the tables and the decision to a program that has its inputs.
void plan_trees(Pipeline& pipeline, const Model& model, std::span<const Subtree> subtrees,
                const MapOptions& options);

void fill_trees(Pipeline& pipeline, const Model& model, std::span<const Subtree> subtrees);

// Gives each table a capacity, once the first model's entries are in.
void size_trees(Pipeline& pipeline, std::span<const Subtree> subtrees, const MapOptions& options);

}  // namespace offramp
