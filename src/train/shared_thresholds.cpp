#include "train/shared_thresholds.h"

#include <algorithm>
#include <map>

namespace offramp {

SortedColumns share_thresholds(const SortedColumns& columns, std::span<const GrownTree> pilots,
                               size_t count) {
  using Question = std::pair<uint32_t, float>;
  std::map<Question, double> gains;
  for (const GrownTree& tree : pilots) {
    for (const GrownNode& node : tree.nodes) {
      if (node.left != 0) gains[{node.feature, node.threshold}] += node.gain;
    }
  }
  std::vector<std::pair<Question, double>> ranked(gains.begin(), gains.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  ranked.resize(std::min(count, ranked.size()));

  std::vector<std::vector<float>> thresholds(columns.size());
  for (const auto& [question, gain] : ranked) thresholds[question.first].push_back(question.second);
  SortedColumns shared;
  for (size_t feature = 0; feature < columns.size(); ++feature) {
    std::ranges::sort(thresholds[feature]);
    shared.push_back(with_thresholds(columns[feature], thresholds[feature]));
  }
  return shared;
}

}  // namespace offramp
