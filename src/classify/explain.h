// Why a model gives a row its class.

#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/model.h"

namespace offramp {

// All that a path through a tree asks of one feature: above < value <= at_most, or it is missing.
struct Condition {
  uint32_t feature = 0;
  double value = 0;
  double above = -HUGE_VAL;
  double at_most = HUGE_VAL;
};

// What a feature adds to the best class's lead over the next.
struct Contribution {
  uint32_t feature = 0;
  double value = 0;
  double amount = 0;
};

struct Contest {
  uint32_t best = 0;
  uint32_t next = 0;
  double margin = 0;  // In scores, or in votes for a one-vs-one model.
};

struct Explanation {
  std::optional<Contest> contest;  // Absent for a lone tree, whose rule says it all.
  // The tree that adds most to the margin, and the row's path through it.
  std::optional<size_t> tree;
  std::vector<Condition> rule;
  std::vector<Contribution> contributions;  // Of a linear or quadratic model; the largest first.
};

Explanation explain(const Model& model, std::span<const double> row);

}  // namespace offramp
