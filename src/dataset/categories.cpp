#include "dataset/categories.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "support/error.h"

namespace offramp {

constexpr size_t kMostCategories = 1000;

uint32_t Vocabulary::number_of(const CsvReader& table, size_t column) {
  // Rows of one class often follow one another.
  if (!texts_.empty() && table.cell(column) == texts_[latest_]) return latest_;
  const auto known = numbers_.find(table.cell(column));
  if (known != numbers_.end()) return latest_ = known->second;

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

void order_categories(Dataset& data, size_t feature, const std::vector<std::string>& texts) {
  for (size_t at = feature; at < data.values.size(); at += data.width()) {
    if (std::isnan(data.values[at])) data.values[at] = 0;
  }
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

}  // namespace offramp
