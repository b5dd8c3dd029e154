#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dataset/csv.h"
#include "dataset/text.h"
#include "model/model.h"

namespace offramp {

// The values of a model's features in a table's current row.
class CsvFeatures {
 public:
  CsvFeatures(const CsvReader& table, std::span<const Feature> features);

  size_t column(size_t feature) const { return sources_[feature].column; }

  double value(size_t feature) const {
    const Source& source = sources_[feature];
    return source.categories.empty() ? table_->number(source.column) : category(source);
  }

 private:
  struct Source {
    size_t column = 0;
    TextMap<double> categories;
    mutable bool has_met_other_text = false;
  };

  double category(const Source& source) const;

  const CsvReader* table_;
  std::vector<Source> sources_;
};

}  // namespace offramp
