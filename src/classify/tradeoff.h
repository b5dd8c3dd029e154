// What sending more rows to the host buys in accuracy.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "classify/hybrid.h"
#include "dataset/dataset.h"

namespace offramp {

struct Standing {
  double host_share = 0;
  double accuracy = 0;
};

struct ConfidenceStanding {
  double min_confidence = 0;
  Standing standing;
};

struct Tradeoff {
  uint64_t labelled_rows = 0;
  Standing as_run;
  // The rest is only for a hybrid with a fallback.
  Standing first_alone;
  Standing fallback_alone;
  std::vector<ConfidenceStanding> by_confidence;  // Empty if the first model has no confidence.
};

// `data` has the hybrid's features. Empty if none of its labels is one of the hybrid's.
std::optional<Tradeoff> measure_tradeoff(const Hybrid& hybrid, const Dataset& data);

}  // namespace offramp
