#include "dataset/load_tables.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "dataset/categories.h"
#include "dataset/collector.h"
#include "dataset/column_choice.h"
#include "dataset/csv_features.h"
#include "packet/capture.h"
#include "support/error.h"
#include "support/progress.h"

namespace offramp {
namespace {

// pandas writes class 1 as 1.0 once a column has held a missing value.
std::string without_zero_fraction(std::string label) {
  const size_t digits = label.find_first_not_of("-0123456789");
  if (digits > 0 && digits != std::string::npos && label.substr(digits) == ".0") {
    label.resize(digits);
  }
  return label;
}

// One feature's column, through all the tables.
struct FeatureColumn {
  Content content = Content::kNumbers;  // Also for text whose categories are already settled.
  Vocabulary vocabulary;

  float value(const CsvReader& table, const CsvFeatures& features, size_t feature) {
    return content == Content::kNumbers ? static_cast<float>(features.value(feature))
                                        : other_value(table, features, feature);
  }

  float other_value(const CsvReader& table, const CsvFeatures& features, size_t feature) {
    const size_t column = features.column(feature);
    if (content == Content::kNothing) {
      const std::string_view cell = trim(table.cell(column));
      if (!is_missing(cell)) {
        content = is_numeric(cell) ? Content::kNumbers : Content::kText;
        return value(table, features, feature);
      }
      // Should text follow, these rows have had its first category.
      if (vocabulary.texts().empty()) vocabulary.number_of(table, column);
      return NAN;
    }
    return static_cast<float>(vocabulary.number_of(table, column));
  }
};

// What to take from each table.
struct Plan {
  std::vector<Feature> features;
  std::vector<FeatureColumn> columns;
  std::string label_column;
};

Plan make_plan(const CsvReader& table, const Selection& selection, const Dataset* training) {
  Plan plan;
  std::optional<size_t> label;
  if (training != nullptr && !training->label_column.empty()) {
    label = table.find(training->label_column);
  }
  if (!label && (!selection.unlabelled || !selection.label.empty())) {
    label = choose_label_column(table, selection);
  }
  if (!selection.unlabelled) plan.label_column = table.columns()[*label].name;

  if (training != nullptr) {
    plan.features = training->features;
    plan.columns.resize(plan.features.size());
    return plan;
  }
  for (const size_t column : choose_feature_columns(table, selection, label)) {
    plan.features.push_back({.name = table.columns()[column].name});
    plan.columns.push_back({.content = table.columns()[column].content});
  }
  return plan;
}

void read_table(CsvReader& table, Plan& plan, Collector& collector) {
  collector.start_file(table.name());
  const CsvFeatures features(table, plan.features);
  const bool labelled = !plan.label_column.empty();
  const size_t label_column = labelled ? table.column(plan.label_column) : 0;
  Vocabulary labels;
  std::vector<uint32_t> classes;
  const auto class_of_row = [&] {
    const uint32_t number = labelled ? labels.number_of(table, label_column) : 0;
    if (number < classes.size()) return classes[number];
    const std::string label = labelled ? without_zero_fraction(labels.texts()[number]) : "";
    if (labelled && label.empty()) {
      throw Error("{} has no label; fill it in or delete the row", table.place());
    }
    return classes.emplace_back(collector.class_of(label));
  };

  std::vector<float> values(plan.features.size());
  while (table.next()) {
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = plan.columns[i].value(table, features, i);
    }
    collector.add(values, class_of_row());
  }
  if (classes.empty()) throw Error("{}: has a header but no rows", table.name());
}

// `compile` goes by a feature's name, and would take it from the packet.
void point_out_impossible_value(const Dataset& data, size_t feature) {
  const Field* const field = find_field(data.features[feature].name);
  if (field == nullptr) return;
  for (size_t row = 0; row < data.size(); ++row) {
    const float value = data.row(row)[feature];
    if (value >= 0 && value <= static_cast<float>(field->largest()) && value == std::trunc(value)) {
      continue;
    }
    return notice(fmt::format(
        "column {} holds {}, but a packet has a whole number from 0 to {} there; give it the "
        "values of `offramp features`, or another name",
        field->name, value, field->largest()));
  }
}

// "12 ms" and "$5" are texts, so a model could not tell that one is more than another.
void point_out_units(const Feature& feature) {
  std::set<std::string> units;
  std::vector<std::string_view> amounts;
  for (const std::string& text : feature.categories) {
    if (is_numeric(text)) continue;
    if (std::isalpha(static_cast<unsigned char>(text[0])) != 0) return;
    std::string unit = text;
    std::erase_if(unit, [](unsigned char c) {
      return std::isdigit(c) != 0 || c == '.' || c == ',' || c == '-';
    });
    units.insert(std::move(unit));
    amounts.push_back(text);
  }
  if (amounts.size() < 2 || units.size() > 1 || units.contains("")) return;
  notice(
      fmt::format("column {} holds texts such as {}, and each counts as a category; if they are "
                  "amounts, write them without the unit",
                  feature.name, excerpt(amounts[0])));
}

}  // namespace

Dataset load_tables(const Inputs& inputs, ByteSource first, const Selection& selection,
                    const Dataset* training) {
  CsvReader first_table(std::move(first));
  if (!selection.labels.empty()) {
    throw Error("{}: is a table, and --labels is for captures; did you mean --label COLUMN?",
                first_table.name());
  }
  Plan plan = make_plan(first_table, selection, training);
  Collector collector(plan.features);
  read_table(first_table, plan, collector);
  for (const Input& input : std::span(inputs.files).subspan(1)) {
    ByteSource source(input.path);
    if (is_capture(source)) {
      throw Error("{}: is a capture, but {} is not; give captures or tables, not both", input.path,
                  first_table.name());
    }
    CsvReader table(std::move(source));
    read_table(table, plan, collector);
  }

  Dataset data = std::move(collector).finish();
  data.label_column = plan.label_column;
  for (size_t i = 0; i < data.width(); ++i) {
    if (plan.columns[i].content == Content::kText) {
      order_categories(data, i, plan.columns[i].vocabulary.texts());
      point_out_units(data.features[i]);
    } else if (training == nullptr) {
      point_out_impossible_value(data, i);
    }
  }
  return data;
}

}  // namespace offramp
