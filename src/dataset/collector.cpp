#include "dataset/collector.h"

#include <algorithm>
#include <cmath>

#include "dataset/number.h"
#include "support/error.h"

namespace offramp {
namespace {

// Any start of this order is near the right shares, and two files already give a test.
constexpr Part kDeal[] = {kFit,  kTest, kValidation, kFit,  kFit,
                          kTest, kFit,  kValidation, kTest, kFit};
constexpr double kFitEnd = 0.5;
constexpr double kValidationEnd = 0.7;

// Numbers come first, by value, so that class 2 comes before class 10.
auto sort_key(const std::string& label) {
  const double number = parse_number(label, DecimalMark::kPoint).value_or(NAN);
  return std::pair(std::isnan(number) ? HUGE_VAL : number, std::string_view(label));
}

}  // namespace

Collector::Collector(std::vector<Feature> features)
    : data_{.features = std::move(features)}, distinct_(data_), row_(data_.width()) {}

uint32_t Collector::class_of(const std::string& label) {
  const auto [found, is_new] = numbers_.try_emplace(label, classes_.size());
  if (!is_new) return found->second;
  if (std::ranges::any_of(label, [](unsigned char c) { return c < ' '; })) {
    throw Error("{}: the class {} has a line break or a control character; rename it", file_,
                excerpt(label));
  }
  if (classes_.size() == kMostClasses) {
    throw Error("{}: there are more than {} classes, such as {}; are those really the labels?",
                file_, kMostClasses, excerpt(label));
  }
  data_.labels.push_back(label);
  classes_.emplace_back();
  return found->second;
}

void Collector::start_file(std::string name) {
  file_ = std::move(name);
  ++data_.files;
}

void Collector::add(std::span<const float> values, uint32_t class_number) {
  Class& state = classes_[class_number];
  if (state.last_file != data_.files) deal_file(state);
  const uint32_t row = distinct_.find_or_add(values, class_number);
  const bool is_first = data_.counts[row][state.part]++ == 0;
  ++state.rows;
  if (state.files > 1) return;
  if (is_first) state.members.push_back(row);
  if (state.rows == state.next_snapshot) take_snapshot(state);
}

void Collector::deal_file(Class& state) {
  state.last_file = data_.files;
  state.part = kDeal[state.files++ % std::size(kDeal)];
  state.snapshots.clear();
  std::vector<std::string>& held_out = data_.held_out.files;
  if (state.part == kTest && (held_out.empty() || held_out.back() != file_)) {
    held_out.push_back(file_);
  }
}

void Collector::take_snapshot(Class& state) const {
  Snapshot& snapshot = state.snapshots.emplace_back(Snapshot{.rows = state.rows});
  snapshot.counts.reserve(state.members.size());
  for (const uint32_t row : state.members) snapshot.counts.push_back(data_.counts[row][kFit]);
  while (state.snapshots.size() > 1 && state.snapshots[1].rows <= kFitEnd * state.rows) {
    state.snapshots.pop_front();
  }
  state.next_snapshot = state.rows + state.rows / 8 + 1;
}

void Collector::cut_by_time(const Class& state) {
  const auto counts_near = [&](double share) {
    const auto distance = [&](const Snapshot& at) {
      return std::abs(at.rows - share * state.rows);
    };
    std::vector<uint64_t> counts = std::ranges::min_element(state.snapshots, {}, distance)->counts;
    counts.resize(state.members.size());
    return counts;
  };
  const std::vector<uint64_t> first = counts_near(kFitEnd);
  const std::vector<uint64_t> second = counts_near(kValidationEnd);
  for (size_t i = 0; i < state.members.size(); ++i) {
    auto& counts = data_.counts[state.members[i]];
    counts = {first[i], second[i] - first[i], counts[kFit] - second[i]};
  }
}

void Collector::sort_labels() {
  std::vector<std::string> labels;
  for (size_t i = 0; i < classes_.size(); ++i) {
    if (classes_[i].rows > 0) labels.push_back(data_.labels[i]);
  }
  std::ranges::sort(labels, {}, sort_key);
  std::vector<uint32_t> renumbered(classes_.size());
  for (size_t i = 0; i < labels.size(); ++i) renumbered[numbers_[labels[i]]] = i;
  for (uint32_t& class_number : data_.classes) class_number = renumbered[class_number];
  data_.labels = std::move(labels);
}

Dataset Collector::finish() && {
  sort_labels();
  for (const std::string& label : data_.labels) {
    const Class& state = classes_[numbers_[label]];
    if (state.files > 1) continue;
    cut_by_time(state);
    data_.held_out.classes_by_time.push_back(label);
  }
  return std::move(data_);
}

}  // namespace offramp
