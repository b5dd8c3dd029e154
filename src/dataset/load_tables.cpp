#include "dataset/load_tables.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dataset/collector.h"
#include "dataset/column_choice.h"
#include "dataset/csv_features.h"
#include "packet/capture.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr size_t kMostCategories = 1000;

// Numbers the texts of a column as they come.
class Vocabulary {
 public:
  uint32_t number_of(const CsvReader& table, size_t column) {
    const auto known = numbers_.find(table.cell(column));
    if (known != numbers_.end()) return known->second;

    const auto [found, is_new] = numbers_.try_emplace(table.text(column), texts_.size());
    if (is_new && texts_.size() == kMostCategories) {
      throw Error(
          "{}: column {} has more than {} different texts, too many for classes or "
          "categories; leave it out with --ignore",
          table.place(), table.columns()[column].name, kMostCategories);
    }
    if (is_new) texts_.push_back(found->first);
    return found->second;
  }

  const std::vector<std::string>& texts() const { return texts_; }

 private:
  TextMap<uint32_t> numbers_;
  std::vector<std::string> texts_;
};

// pandas writes class 1 as 1.0 once a column has held a missing value.
std::string without_zero_fraction(std::string label) {
  const size_t digits = label.find_first_not_of("-0123456789");
  if (digits > 0 && digits != std::string::npos && label.substr(digits) == ".0")
    label.resize(digits);
  return label;
}

// A category's value is its place in a list, and a tree can cut that list only in two. So those
// that go with the same class are put side by side. The test part has no say.
void order_categories(Dataset& data, size_t feature, const std::vector<std::string>& texts) {
  std::vector<std::vector<double>> weights(texts.size(), std::vector<double>(data.labels.size()));
  for (size_t row = 0; row < data.size(); ++row) {
    const auto category = static_cast<size_t>(data.row(row)[feature]);
    weights[category][data.classes[row]] += data.counts[row][kFit] + data.counts[row][kValidation];
  }
  const auto sort_key = [&](size_t category) {
    const auto top = std::ranges::max_element(weights[category]);
    const double share = *top / std::max(total(weights[category]), 1.0);
    const auto class_number = top - weights[category].begin();
    return std::tuple(class_number, class_number == 0 ? -share : share, texts[category]);
  };
  std::vector<size_t> order(texts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, sort_key);

  std::vector<float> places(texts.size());
  for (size_t place = 0; place < order.size(); ++place) {
    places[order[place]] = static_cast<float>(place);
    data.features[feature].categories.push_back(texts[order[place]]);
  }
  for (size_t at = feature; at < data.values.size(); at += data.width()) {
    data.values[at] = places[static_cast<size_t>(data.values[at])];
  }
}

// What to take from each table.
struct Plan {
  std::vector<Feature> features;
  std::vector<std::optional<Vocabulary>> vocabularies;  // For text whose categories are open.
  std::string label_column;
};

Plan make_plan(const CsvReader& table, const Selection& selection, const Dataset* training) {
  Plan plan;
  std::optional<size_t> label;
  if (training != nullptr && !training->label_column.empty())
    label = table.find(training->label_column);
  if (!label && (!selection.unlabelled || !selection.label.empty())) {
    label = choose_label_column(table, selection);
  }
  if (!selection.unlabelled) plan.label_column = table.columns()[*label].name;

  if (training != nullptr) {
    plan.features = training->features;
    plan.vocabularies.resize(plan.features.size());
    return plan;
  }
  for (const size_t column : choose_feature_columns(table, selection, label)) {
    plan.features.push_back({.name = table.columns()[column].name});
    plan.vocabularies.emplace_back();
    if (table.columns()[column].is_text) plan.vocabularies.back().emplace();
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
      std::optional<Vocabulary>& vocabulary = plan.vocabularies[i];
      values[i] = static_cast<float>(vocabulary ? vocabulary->number_of(table, features.column(i))
                                                : features.value(i));
    }
    collector.add(values, class_of_row());
  }
  if (classes.empty()) throw Error("{}: has a header but no rows", table.name());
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
    if (plan.vocabularies[i]) order_categories(data, i, plan.vocabularies[i]->texts());
  }
  return data;
}

}  // namespace offramp
