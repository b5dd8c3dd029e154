#include "pipeline/adder_tree.h"

#include <algorithm>
#include <map>

namespace offramp {

void spread_sums(Pipeline& pipeline, size_t lanes) {
  struct Score {
    std::vector<VariableId> copies;
    size_t additions = 0;
  };
  std::map<VariableId, Score> scores;
  for (Table* table : tables_of(pipeline)) {
    for (Effect& effect : table->effects) {
      if (effect.op != Op::kAdd) continue;
      Score& score = scores.try_emplace(effect.variable, Score{{effect.variable}}).first->second;
      const size_t lane = score.additions++ % lanes;
      if (lane == score.copies.size()) {
        Variable copy = pipeline.variables[effect.variable];
        copy.name = "lane_" + std::to_string(lane) + "_" + copy.name;
        score.copies.push_back(pipeline.variables.size());
        pipeline.variables.push_back(copy);
      }
      effect.variable = score.copies[lane];
    }
  }

  auto place = std::ranges::find_if(pipeline.steps, [](const Step& step) {
    return std::holds_alternative<Vote>(step) || std::holds_alternative<Highest>(step);
  });
  for (size_t stride = 1; stride < lanes; stride *= 2) {
    Sum sum;
    for (const auto& [id, score] : scores) {
      for (size_t lane = 0; lane + stride < score.copies.size(); lane += 2 * stride) {
        sum.targets.push_back(score.copies[lane]);
        sum.sources.push_back(score.copies[lane + stride]);
      }
    }
    if (!sum.targets.empty()) place = pipeline.steps.insert(place, sum) + 1;
  }
}

}  // namespace offramp
