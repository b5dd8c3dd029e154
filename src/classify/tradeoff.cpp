#include "classify/tradeoff.h"

#include <algorithm>
#include <numeric>

#include "model/unsure.h"

namespace offramp {
namespace {

constexpr double kConfidences[] = {0.6, 0.7, 0.8, 0.9, 0.95, 0.99};

Batch batch_of(const Dataset& data) {
  RealBatch batch(data.width(), data.size());
  const bool fields = are_fields(data.features);
  for (size_t i = 0; i < data.width(); ++i) {
    for (size_t row = 0; row < data.size(); ++row) {
      // As a float, the largest 32-bit field has been rounded up.
      const double value = data.row(row)[i];
      batch.column(i)[row] = fields && value == 0x1p32 ? UINT32_MAX : value;
    }
  }
  batch.set_rows(data.size());
  return batch;
}

class Judge {
 public:
  Judge(const Dataset& data, std::span<const std::string> labels)
      : data_(data), weights_(all_weights(data)) {
    for (const std::string& label : data.labels) {
      truths_.push_back(std::ranges::find(labels, label) - labels.begin());
    }
  }

  bool knows_a_label(size_t label_count) const {
    return std::ranges::any_of(truths_, [&](uint32_t truth) { return truth < label_count; });
  }
  double rows() const { return total(weights_); }

  Standing operator()(const Answers& answers) const {
    double sent = 0;
    double right = 0;
    for (const uint32_t row : answers.sent) sent += weights_[row];
    for (size_t row = 0; row < weights_.size(); ++row) {
      if (answers.classes[row] == truths_[data_.classes[row]]) right += weights_[row];
    }
    return {sent / rows(), right / rows()};
  }

 private:
  const Dataset& data_;
  Weights weights_;
  std::vector<uint32_t> truths_;  // For each of the data's classes.
};

// The first model's answers at a confidence, with the fallback's where it sends rows to the host.
Answers mix(const Hybrid& hybrid, double confidence, const Batch& batch, const Answers& fallback) {
  const Classifier first(hybrid.first().model(), confidence);
  Answers answers{classes_of(first, batch)};
  for (uint32_t row = 0; row < answers.classes.size(); ++row) {
    uint32_t& found = answers.classes[row];
    if (found != first.unsure() && !hybrid.is_host_class(found)) continue;
    found = fallback.classes[row];
    answers.sent.push_back(row);
  }
  return answers;
}

}  // namespace

std::optional<Tradeoff> measure_tradeoff(const Hybrid& hybrid, const Dataset& data) {
  const Judge judge(data, hybrid.labels());
  if (!judge.knows_a_label(hybrid.labels().size())) return std::nullopt;
  const Batch batch = batch_of(data);
  Tradeoff tradeoff{static_cast<uint64_t>(judge.rows()), judge(hybrid.classify(batch))};
  if (!hybrid.fallback()) return tradeoff;

  Answers fallback{.sent = std::vector<uint32_t>(data.size())};
  std::iota(fallback.sent.begin(), fallback.sent.end(), 0);
  fallback.classes = hybrid.ask_fallback(batch, fallback.sent);
  tradeoff.fallback_alone = judge(fallback);

  const Model& model = hybrid.first().model();
  tradeoff.first_alone = judge({classes_of(Classifier(model), batch)});
  if (!has_confidence(model)) return tradeoff;
  for (const double confidence : kConfidences) {
    tradeoff.by_confidence.push_back({confidence, judge(mix(hybrid, confidence, batch, fallback))});
  }
  return tradeoff;
}

}  // namespace offramp
