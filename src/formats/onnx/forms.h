// From scores, as sums of atoms, to the form that the atoms call for.

#pragma once

#include <vector>

#include "formats/onnx/combination.h"

namespace offramp::onnx {

// Sets a model's form, and its layers if it needs any.
void set_form(const Algebra& algebra, const Combinations& scores, Model& model);

// The layers that compute some values from the row: none if they are the row itself.
std::vector<Layer> layers_for(const Algebra& algebra, const Combinations& values);

// Whether an atom is a function of one tree's leaf, or goes in steps along one feature.
bool is_tree_like(const Expression& atom);

// For scores of such atoms, and of features.
void set_forest(const Algebra& algebra, const Combinations& scores, Model& model);

// If each tree gives each class a share of one vote, says so in the model's scale, and evens out
// the shares' rounding errors so that ties stay ties.
void even_out_votes(Model& model);

}  // namespace offramp::onnx
