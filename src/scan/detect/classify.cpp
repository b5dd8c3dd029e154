#include "scan/detect/classify.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "findings/algorithms.h"
#include "support/parallel.h"

namespace offramp {

std::vector<double> direction_and_size(const Embedding& embedding) {
  const double length =
      std::sqrt(std::inner_product(embedding.begin(), embedding.end(), embedding.begin(), 1e-9));
  std::vector<double> row = embedding;
  for (double& value : row) value /= length;
  row.push_back(std::min(std::log1p(length), 16.0));
  return row;
}

std::vector<double> classifier_row(const CallGraph& graph, FunctionId id, const Embedding& own,
                                   const Embedding& with_callees,
                                   std::span<const std::string> labels) {
  const FunctionNode& node = graph[id];
  std::vector<double> row = direction_and_size(own);
  std::ranges::copy(direction_and_size(with_callees), std::back_inserter(row));
  for (const float count : node.facts->measures) row.push_back(std::log1p(count));
  row.push_back(std::log1p(node.foreign_calls));
  row.push_back(node.is_recursive ? 1 : 0);
  for (const std::string& label : labels) {
    float below = 0;
    for (const FunctionId callee : node.callees)
      below = std::max(below, weight_of(graph[callee].clues, label));
    row.push_back(std::min(weight_of(node.clues, label), kStrong));
    row.push_back(std::min(below, kStrong));
  }
  return row;
}

bool is_worth_classifying(const FunctionNode& node) { return node.measure(kInstructions) >= 20; }

std::vector<Opinion> classify(const CallGraph& graph, const ScanModel& model) {
  const std::vector<Embedding> folded = embed_with_callees(graph, model.vocabulary);
  const std::vector<std::string>& labels = model.classifier.labels;
  std::vector<Opinion> opinions(graph.size());
  parallel_for(graph.size(), [&](size_t id) {
    if (!is_worth_classifying(graph[id])) return;
    const Embedding own = embed(graph[id].facts->entities, model.vocabulary);
    const std::vector<double> chances =
        probabilities(model.classifier, classifier_row(graph, id, own, folded[id], labels));
    Opinion& opinion = opinions[id];
    opinion.of_none = chances.front();
    opinion.of_known.resize(known_algorithms().size());
    for (size_t i = 1; i < labels.size(); ++i) {
      if (const size_t known = precedence_of(labels[i]); known < opinion.of_known.size()) {
        opinion.of_known[known] = chances[i];
      } else if (chances[i] > opinion.of_users_class) {
        opinion.users_class = labels[i];
        opinion.of_users_class = chances[i];
      }
    }
  });
  return opinions;
}

}  // namespace offramp
