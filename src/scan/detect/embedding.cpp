#include "scan/detect/embedding.h"

#include "scan/evidence/entities.h"

namespace offramp {

Embedding embed(const EntityCounts& counts, const Matrix& vocabulary) {
  Embedding sum(vocabulary.columns);
  for (const auto& [entity, count] : counts) {
    const double weight = count * entities()[entity].weight;
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += weight * vocabulary.at(entity, i);
  }
  return sum;
}

void add_to(Embedding& sum, std::span<const double> term) {
  for (size_t i = 0; i < term.size(); ++i) sum[i] += term[i];
}

std::vector<Embedding> embed_with_callees(const CallGraph& graph, const Matrix& vocabulary) {
  std::vector<Embedding> embeddings(graph.size());
  for (const std::vector<FunctionId>& group : graph.bottom_up()) {
    std::vector<Embedding> sums;
    for (const FunctionId id : group) {
      Embedding& sum = sums.emplace_back(embed(graph[id].facts->entities, vocabulary));
      for (const Site& site : graph[id].sites) {
        if (!embeddings[site.callee].empty()) {
          add_to(sum, embeddings[site.callee]);
        } else if (site.callee != id) {
          add_to(sum, embed(graph[site.callee].facts->entities, vocabulary));
        }
      }
    }
    for (size_t i = 0; i < group.size(); ++i) embeddings[group[i]] = std::move(sums[i]);
  }
  return embeddings;
}

}  // namespace offramp
