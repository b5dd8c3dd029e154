// The parts of a program that all mappings share: inputs, scores and the decision.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "map/map.h"

namespace offramp {

// The widths of a model's features, if all are header fields.
std::optional<std::vector<int>> field_bits(const Model& model);

// A program that has the model's inputs, the class, and an empty start table.
Pipeline begin_program(const Model& model, const MapOptions& options);

// Adds a variable whose name is as near to `name` as P4 allows, and unlike the others.
VariableId add_variable(Pipeline& pipeline, std::string_view name, int bits,
                        bool is_signed = false);

// Adds a signed variable for each of the model's scores, which the start table sets.
std::vector<VariableId> add_scores(Pipeline& pipeline, const Model& model, int bits);

// Ends the program with the steps that pick a class from the scores.
void add_decision(Pipeline& pipeline, const Model& model, const std::vector<VariableId>& scores);

Table& start_table(Pipeline& pipeline);

// For each variable, the score that it is or is added to. A lone tree's class counts as score 0.
std::vector<std::optional<uint32_t>> score_indices(const Pipeline& pipeline);

// The bits of a number in a variable, which wraps around.
Bits wrapped(const Pipeline& pipeline, VariableId variable, int64_t number);

// Writes the start table's entry, given what each score starts from.
void set_start(Pipeline& pipeline, const Model& model, const std::vector<int64_t>& scores);

inline bool leaves_room(const MapOptions& options) { return options.style.headroom > 1; }

// A count with the headroom that the options ask for, rounded up.
size_t with_room(size_t count, const MapOptions& options);

}  // namespace offramp
