#include "train/learners/boost.h"

#include <xgboost/c_api.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <string>

#include "formats/model_file.h"
#include "support/progress.h"
#include "train/sorted_columns.h"

namespace offramp {
namespace {

using Handle = std::unique_ptr<void, int (*)(void*)>;

void check(int status) {
  if (status != 0) throw std::runtime_error(std::string("XGBoost: ") + XGBGetLastError());
}

Handle make_matrix(const Dataset& data, const Weights& weights, std::span<const uint32_t> order) {
  // XGBoost refuses infinity, and doubles the largest value to make its last bin.
  constexpr float kLargest = 1e38F;
  std::vector<float> floors;
  floors.reserve(data.width());
  for (const Feature& feature : data.features) {
    floors.push_back(std::max(least_distinct_value(feature), -kLargest));
  }
  std::vector<float> values;
  std::vector<float> classes;
  std::vector<float> counts;
  for (size_t row = 0; row < data.size(); ++row) {
    if (weights[row] == 0) continue;
    for (const uint32_t i : order) {
      values.push_back(std::clamp(data.row(row)[i], floors[i], kLargest));
    }
    classes.push_back(static_cast<float>(data.classes[row]));
    counts.push_back(static_cast<float>(weights[row]));
  }
  DMatrixHandle created = nullptr;
  check(XGDMatrixCreateFromMat(values.data(), classes.size(), data.width(), NAN, &created));
  Handle matrix(created, XGDMatrixFree);
  check(XGDMatrixSetFloatInfo(created, "label", classes.data(), classes.size()));
  check(XGDMatrixSetFloatInfo(created, "weight", counts.data(), counts.size()));
  return matrix;
}

Handle make_booster(DMatrixHandle matrix, size_t classes, size_t depth,
                    const BoostSettings& settings) {
  BoosterHandle created = nullptr;
  check(XGBoosterCreate(&matrix, 1, &created));
  Handle booster(created, XGBoosterFree);
  const auto set = [&](const char* name, const std::string& value) {
    check(XGBoosterSetParam(created, name, value.c_str()));
  };
  set("verbosity", "0");
  set("nthread", "1");  // Sums made on several threads depend on how many there are.
  set("tree_method", "hist");
  set("max_depth", std::to_string(depth));
  set("objective", classes == 2 ? "binary:logistic" : "multi:softprob");
  if (classes > 2) set("num_class", std::to_string(classes));
  for (const auto& [name, value] : settings) set(name.c_str(), value);
  return booster;
}

}  // namespace

Model learn_boost(const Dataset& data, const Weights& weights, size_t rounds, size_t depth,
                  const BoostSettings& settings) {
  const std::vector<uint32_t> order = trial_order(data.features);
  const Handle matrix = make_matrix(data, weights, order);
  const Handle booster = make_booster(matrix.get(), data.labels.size(), depth, settings);
  for (size_t round = 0; round < rounds; ++round) {
    check(XGBoosterUpdateOneIter(booster.get(), static_cast<int>(round), matrix.get()));
    progress("Boosting", round + 1, rounds);
  }
  bst_ulong size = 0;
  const char* saved = nullptr;
  check(XGBoosterSaveModelToBuffer(booster.get(), R"({"format": "ubj"})", &size, &saved));

  Model model = parse_model({saved, size});
  for (Test& test : std::get<Forest>(model.form).tests) test.feature = order[test.feature];
  model.features = data.features;
  model.labels = data.labels;
  return model;
}

}  // namespace offramp
