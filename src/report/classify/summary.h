#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "classify/tradeoff.h"

namespace offramp {

struct ClassifySummary {
  std::vector<std::string> labels;
  std::vector<uint64_t> counts;
  std::optional<uint64_t> sent_to_host;  // If there is a fallback.
  std::optional<Tradeoff> tradeoff;      // If the true classes are known.
};

// The rows of each class.
std::string counts_text(const ClassifySummary& summary);

// The share sent to the host, and the accuracy, as far as there are such.
std::string accuracy_text(const ClassifySummary& summary);

std::string summary_json(const ClassifySummary& summary);

}  // namespace offramp
