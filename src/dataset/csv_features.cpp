#include "dataset/csv_features.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "support/progress.h"

namespace offramp {

CsvFeatures::CsvFeatures(const CsvReader& table, std::span<const Feature> features)
    : table_(&table) {
  for (const Feature& feature : features) {
    Source& source = sources_.emplace_back(Source{.column = table.column(feature.name)});
    for (size_t i = 0; i < feature.categories.size(); ++i) {
      source.categories.emplace(feature.categories[i], i);
    }
  }
}

double CsvFeatures::category(const Source& source) const {
  auto found = source.categories.find(table_->cell(source.column));
  if (found != source.categories.end()) return found->second;

  const std::string text = table_->text(source.column);
  found = source.categories.find(text);
  if (found != source.categories.end()) return found->second;
  if (text.empty()) return NAN;
  if (!std::exchange(source.has_met_other_text, true)) {
    notice(fmt::format("{}, column {}: {} is a text that the model has not learnt", table_->place(),
                       table_->columns()[source.column].name, excerpt(text)));
  }
  return -1;
}

}  // namespace offramp
