// What the scanner has learnt. It is a folder of two files: vocabulary.json, in the form that
// LLVM's own tools read, and networks.json.

#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "model/model.h"
#include "support/files.h"

namespace offramp {

struct ScanModel {
  Matrix vocabulary;
  Model classifier;  // From a function to its class; the first label is "none".
  // For each Role, from a case (scan/detect/judge.h) to whether the algorithm is its main job.
  std::array<Model, 3> judges;
};

// The softmax of a network's outputs.
std::vector<double> probabilities(const Model& network, std::span<const double> row);

Path shipped_model_folder();
ScanModel read_scan_model(const Path& folder);
void write_scan_model(const ScanModel& model, const Path& folder);

}  // namespace offramp
