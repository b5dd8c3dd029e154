// The reference evaluation: slow, plain and in double. It defines what a model answers.

#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "model/model.h"

namespace offramp {

std::vector<double> scores(const Model& model, std::span<const double> row);

// The class that a rule picks.
template <typename Score>
uint32_t decide(Rule rule, size_t classes, std::span<const Score> scores) {
  if (rule == Rule::kHighest) return std::ranges::max_element(scores) - scores.begin();
  std::vector<uint32_t> votes(classes);
  auto score = scores.begin();
  for (size_t i = 0; i < classes; ++i) {
    for (size_t j = i + 1; j < classes; ++j) ++votes[*score++ > 0 ? i : j];
  }
  return std::ranges::max_element(votes) - votes.begin();
}

// The class that a model picks from its scores.
uint32_t decide(const Model& model, std::span<const double> scores);

uint32_t predict(const Model& model, std::span<const double> row);

}  // namespace offramp
