// Gathers a stream of rows into a dataset and deals them into its parts, in one pass.
//
// A class's files are dealt in turn. A class that turns out to have one file is cut by time, which
// seems to need its length beforehand. So its counts are copied now and then, each time after an
// eighth more rows, and at the end the copy nearest to each cut serves.

#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "dataset/dataset.h"
#include "dataset/distinct_rows.h"
#include "dataset/text.h"
#include "support/columns.h"

namespace offramp {

class Collector {
 public:
  static constexpr size_t kMostClasses = 1000;

  explicit Collector(std::vector<Feature> features);
  Collector(const Collector&) = delete;

  // The number of a class, which is new if the label is. It holds until `finish`.
  uint32_t class_of(const std::string& label);
  uint64_t rows_of(uint32_t class_number) const { return classes_[class_number].rows; }

  void start_file(std::string name);

  void add(std::span<const float> values, uint32_t class_number);

  template <typename Value>
  void add(const Columns<Value>& batch, size_t row, uint32_t class_number) {
    for (size_t i = 0; i < row_.size(); ++i) row_[i] = static_cast<float>(batch.column(i)[row]);
    add(row_, class_number);
  }

  // The labels come out sorted, without those that have no rows.
  Dataset finish() &&;

 private:
  struct Snapshot {
    uint64_t rows = 0;
    std::vector<uint64_t> counts;  // Of the class's members so far.
  };
  struct Class {
    uint64_t rows = 0;
    size_t files = 0;
    size_t last_file = 0;
    Part part = kFit;  // Where the current file goes.
    // The rest serves only while the class is in its first file.
    std::vector<uint32_t> members;
    std::deque<Snapshot> snapshots;
    uint64_t next_snapshot = 1;
  };

  void deal_file(Class& state);
  void take_snapshot(Class& state) const;
  void cut_by_time(const Class& state);
  void sort_labels();

  Dataset data_;
  DistinctRows distinct_;
  TextMap<uint32_t> numbers_;
  std::vector<Class> classes_;
  std::string file_;
  std::vector<float> row_;
};

}  // namespace offramp
