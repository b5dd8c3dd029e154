#include "pipeline/decision_plan.h"

#include <bit>

namespace offramp {

DecisionPlan plan_decision(const Pipeline& pipeline) {
  if (const auto* vote = std::get_if<Vote>(&pipeline.steps[pipeline.steps.size() - 2])) {
    return {.action_stages = 1, .signs = vote->margins.size()};
  }
  const auto& scores = std::get<Highest>(pipeline.steps.back()).scores;
  const size_t pairs = scores.size() * (scores.size() - 1) / 2;
  if (scores.size() <= 3 || pipeline.variables[scores[0]].bits > 32) {
    return {.by_pairs = true, .action_stages = 1, .temporaries = pairs, .signs = pairs};
  }
  return {.action_stages = static_cast<int>(std::bit_width(scores.size() - 1)) + 1,
          .temporaries = scores.size() / 2,
          .signs = scores.size()};
}

}  // namespace offramp
