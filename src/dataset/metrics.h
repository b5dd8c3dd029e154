// How good a model is on labelled rows. The figures are defined as in scikit-learn.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "dataset/dataset.h"

namespace offramp {

// The model's class for each row that has weight, and 0 for the others.
std::vector<uint32_t> predict_rows(const Model& model, const Dataset& data, const Weights& weights);

struct Confusion {
  // The model's classes, then any that only the data has.
  std::vector<std::string> labels;
  std::vector<std::vector<uint64_t>> counts;  // By true class, then by the model's answer.
};

// Classes are matched by label.
Confusion confusion_of(const Model& model, const Dataset& data, const Weights& weights);

// A share of nothing is 0.
struct ClassScore {
  uint64_t rows = 0;
  uint64_t answers = 0;
  double precision = 0;
  double recall = 0;
  double f1 = 0;
};

ClassScore class_score(const Confusion& confusion, size_t class_number);

uint64_t row_count(const Confusion& confusion);
double accuracy(const Confusion& confusion);

// The mean F1 of the classes that occur, in the data or among the answers.
double macro_f1(const Confusion& confusion);

}  // namespace offramp
