// A small model in the data plane answers most rows. It sends the rest to a larger one on the host.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "classify/classifier.h"

namespace offramp {

struct Answers {
  std::vector<uint32_t> classes;
  std::vector<uint32_t> sent;  // The rows that went to the host, in order.
};

class Hybrid {
 public:
  // Rows go to the host where the first is unsure, or answers one of `host_classes`, a list with
  // commas. Without a fallback, all its answers stand.
  Hybrid(Classifier first, std::optional<Classifier> fallback, std::string_view host_classes);

  const Classifier& first() const { return first_; }
  const std::optional<Classifier>& fallback() const { return fallback_; }

  // Those of the first, then any that only the fallback has.
  const std::vector<Feature>& features() const { return features_; }
  const std::vector<std::string>& labels() const { return labels_; }

  // Whether a class of the first's model goes to the host, however sure that is.
  bool is_host_class(uint32_t number) const { return to_host_[number]; }

  Answers classify(const Batch& batch) const;

  // The fallback's answers for these rows of a batch, as places in `labels`.
  std::vector<uint32_t> ask_fallback(const Batch& batch, std::span<const uint32_t> rows) const;

  // Where each of the fallback's features is among `features`.
  const std::vector<uint32_t>& fallback_columns() const { return fallback_columns_; }

 private:
  Classifier first_;
  std::optional<Classifier> fallback_;
  std::vector<Feature> features_;
  std::vector<std::string> labels_;
  std::vector<bool> to_host_;
  std::vector<uint32_t> fallback_columns_;
  std::vector<uint32_t> fallback_classes_;
};

std::vector<uint32_t> classes_of(const Classifier& classifier, const Batch& batch);

}  // namespace offramp
