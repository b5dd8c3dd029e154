// Comparisons of models that the tests of this folder share.

#pragma once

#include <string>
#include <vector>

#include "formats/model_file.h"
#include "harness/harness.h"
#include "model/evaluate.h"

namespace offramp {

inline const std::string& label_of(const Model& model, const std::vector<double>& row) {
  return model.labels[predict(model, row)];
}

// Whether to_onnx takes the model.
bool is_storable(const Model& model);

// Expects the very same features, labels, tests, leaves and coefficients after a trip through ONNX.
void expect_round_trip(const Model& model);

// At most `limit` cells of a line; the last takes the rest.
std::vector<std::string> cells_of(const std::string& line, size_t limit = SIZE_MAX);

}  // namespace offramp
