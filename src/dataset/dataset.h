// Rows to learn from. Traffic repeats itself, so each distinct row is kept once, with its counts.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "model/model.h"

namespace offramp {

// Each class's packets are dealt into three parts, by whole files or else by time. Packets of one
// connection are much alike, so a random deal would put near copies on both sides, and flatter.
enum Part : uint8_t {
  kFit,         // About half.
  kValidation,  // A fifth, for choosing among models.
  kTest,        // Three tenths, for the score alone.
};

// How much each row of a dataset counts. A learner or a score passes over rows that weigh nothing.
using Weights = std::vector<double>;

// What went into the test part.
struct HeldOut {
  std::vector<std::string> files;
  std::vector<std::string> classes_by_time;  // Those that have one file only.
};

struct Dataset {
  std::vector<Feature> features;
  std::vector<std::string> labels;
  std::vector<float> values;  // Row after row, in the precision of a model file.
  std::vector<uint32_t> classes;
  std::vector<std::array<uint64_t, 3>> counts;  // How often a row occurs in each part.

  HeldOut held_out;
  size_t files = 0;
  std::string label_column;  // Empty unless the rows are a table's.

  size_t size() const { return classes.size(); }
  size_t width() const { return features.size(); }
  std::span<const float> row(size_t index) const { return {&values[index * width()], width()}; }
};

Weights weights_of(const Dataset& data, std::initializer_list<Part> parts);
inline Weights all_weights(const Dataset& data) {
  return weights_of(data, {kFit, kValidation, kTest});
}

double total(const Weights& weights);

// The same rows with only these columns. Rows that become equal are joined.
Dataset with_columns(const Dataset& data, std::span<const size_t> columns);

// A link pads short frames to 60 bytes, but a capture at the sender and a veth pair do not. So this
// is 60 for a frame's length, below which a model should see no difference, and otherwise minus
// infinity.
float least_distinct_value(const Feature& feature);

}  // namespace offramp
