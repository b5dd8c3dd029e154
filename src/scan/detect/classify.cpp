#include "scan/detect/classify.h"

#include <algorithm>
#include <cmath>
#include <numeric>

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

float weight_of(const Clues& clues, const std::string& algorithm) {
  float total = 0;
  for (const Clue& clue : clues) total += clue.algorithm == algorithm ? clue.weight : 0;
  return total;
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
    const auto best = std::max_element(chances.begin() + 1, chances.end());
    if (best != chances.end()) opinions[id] = {labels[best - chances.begin()], *best};
  });
  return opinions;
}

}  // namespace offramp
