// Trees that imitate a model which has no exact tables.
//
//   const Distilled student = distil(model, read_rows(paths, model.features), 0.01);

#pragma once

#include <cstddef>
#include <cstdint>

#include "dataset/dataset.h"

namespace offramp {

struct Distilled {
  Model model;  // With the teacher's features and labels.
  size_t trees = 0;
  size_t leaves = 0;
  double disagreement = 0;     // The share of the rows kept apart on which the two differ.
  uint64_t rows_measured = 0;  // Packets or lines, repeats included.
};

// The smallest tree, or failing that a forest, that differs from the teacher on at most
// `max_disagreement` (a share from 0 to 1) of the test part of `rows`. It learns from the other
// parts only. If there is none, the Refusal gives the least that was reached.
Distilled distil(const Model& teacher, Dataset rows, double max_disagreement);

}  // namespace offramp
