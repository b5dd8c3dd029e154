#include "dataset/dataset.h"

#include <cmath>
#include <numeric>

#include "dataset/distinct_rows.h"
#include "packet/fields.h"

namespace offramp {

Weights weights_of(const Dataset& data, std::initializer_list<Part> parts) {
  Weights weights(data.size());
  for (size_t row = 0; row < data.size(); ++row) {
    for (const Part part : parts) weights[row] += static_cast<double>(data.counts[row][part]);
  }
  return weights;
}

double total(const Weights& weights) { return std::reduce(weights.begin(), weights.end()); }

Dataset with_columns(const Dataset& data, std::span<const size_t> columns) {
  Dataset result{.labels = data.labels,
                 .held_out = data.held_out,
                 .files = data.files,
                 .label_column = data.label_column};
  for (const size_t column : columns) result.features.push_back(data.features[column]);

  DistinctRows distinct(result);
  std::vector<float> values(columns.size());
  for (size_t row = 0; row < data.size(); ++row) {
    for (size_t i = 0; i < columns.size(); ++i) values[i] = data.row(row)[columns[i]];
    const uint32_t joined = distinct.find_or_add(values, data.classes[row]);
    for (const Part part : {kFit, kValidation, kTest}) {
      result.counts[joined][part] += data.counts[row][part];
    }
  }
  return result;
}

float least_distinct_value(const Feature& feature) {
  constexpr float kShortestFrame = 60;
  for (const FieldId id : {kFrameLen, kFlowLenMin, kFlowLenMax}) {
    if (feature.name == kFields[id].name && feature.categories.empty()) return kShortestFrame;
  }
  return -HUGE_VALF;
}

}  // namespace offramp
