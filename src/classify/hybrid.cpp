#include "classify/hybrid.h"

#include <algorithm>
#include <ranges>

#include "dataset/text.h"
#include "support/error.h"
#include "support/suggest.h"

namespace offramp {
namespace {

// The place in `all` of each of `items`, which are added where they are new.
template <typename Item>
std::vector<uint32_t> merge_into(std::vector<Item>& all, const std::vector<Item>& items) {
  std::vector<uint32_t> places;
  for (const Item& item : items) {
    places.push_back(std::ranges::find(all, item) - all.begin());
    if (places.back() == all.size()) all.push_back(item);
  }
  return places;
}

template <typename Value>
Batch pick(const Columns<Value>& batch, std::span<const uint32_t> columns,
           std::span<const uint32_t> rows) {
  Columns<Value> picked(columns.size(), rows.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    const Value* const column = batch.column(columns[i]);
    std::ranges::transform(rows, picked.column(i), [&](uint32_t row) { return column[row]; });
  }
  picked.set_rows(rows.size());
  return picked;
}

}  // namespace

Hybrid::Hybrid(Classifier first, std::optional<Classifier> fallback, std::string_view host_classes)
    : first_(std::move(first)),
      fallback_(std::move(fallback)),
      features_(first_.features()),
      labels_(first_.labels()),
      to_host_(labels_.size()) {
  for (const auto part : std::views::split(host_classes, ',')) {
    const std::string_view label = trim({part.begin(), part.end()});
    const auto found = std::ranges::find(labels_, label);
    if (found == labels_.end()) {
      throw Error("--host-classes: the model has no class {}{}", label,
                  did_you_mean(label, labels_));
    }
    to_host_[found - labels_.begin()] = true;
  }
  if (!fallback_) return;

  if (first_.unsure()) to_host_[*first_.unsure()] = true;
  if (std::ranges::count(to_host_, true) == 0) {
    throw Error(
        "nothing would go to the fallback; compile the bundle with --min-confidence, or "
        "give --host-classes");
  }
  fallback_columns_ = merge_into(features_, fallback_->features());
  fallback_classes_ = merge_into(labels_, fallback_->labels());
  if (labels_.size() == to_host_.size() + fallback_classes_.size()) {
    throw Error(
        "the two models share no class: one has {} and the other {}; train both on the "
        "same labels",
        first_.labels().front(), fallback_->labels().front());
  }
}

Answers Hybrid::classify(const Batch& batch) const {
  Answers answers{classes_of(first_, batch)};
  if (!fallback_) return answers;
  for (uint32_t row = 0; row < answers.classes.size(); ++row) {
    if (to_host_[answers.classes[row]]) answers.sent.push_back(row);
  }
  const std::vector<uint32_t> second = ask_fallback(batch, answers.sent);
  for (size_t i = 0; i < second.size(); ++i) answers.classes[answers.sent[i]] = second[i];
  return answers;
}

std::vector<uint32_t> Hybrid::ask_fallback(const Batch& batch,
                                           std::span<const uint32_t> rows) const {
  const auto pick_rows = [&](const auto& all) { return pick(all, fallback_columns_, rows); };
  std::vector<uint32_t> classes = classes_of(*fallback_, std::visit(pick_rows, batch));
  for (uint32_t& found : classes) found = fallback_classes_[found];
  return classes;
}

std::vector<uint32_t> classes_of(const Classifier& classifier, const Batch& batch) {
  return std::visit(
      [&](const auto& columns) {
        std::vector<uint32_t> classes(columns.rows());
        classifier.classify(columns, classes);
        return classes;
      },
      batch);
}

}  // namespace offramp
