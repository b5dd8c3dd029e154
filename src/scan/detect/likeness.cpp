#include "scan/detect/likeness.h"

#include <algorithm>
#include <cmath>

#include "support/parallel.h"

namespace offramp {

MotifRows::MotifRows(const CallGraph& graph, const MotifModel& model)
    : graph_(graph), model_(model), places_(graph.size()) {
  parallel_for(graph.size(), [&](size_t id) {
    auto known = model.motifs.begin();
    for (const uint32_t motif : graph[id].facts->motifs) {
      known = std::lower_bound(known, model.motifs.end(), motif);
      if (known != model.motifs.end() && *known == motif)
        places_[id].push_back(known - model.motifs.begin());
    }
  });
}

// A motif counts once, and for more the rarer and the nearer it is. The row has unit length.
MotifRow MotifRows::row(FunctionId id, int depth) const {
  MotifRow row;
  std::vector<bool> seen(model_.motifs.size());
  float squares = 0;
  for (const auto& [function, distance] : graph_.nearest_below(id, depth)) {
    for (const uint32_t place : places_[function]) {
      if (seen[place]) continue;
      seen[place] = true;
      const float value = model_.rarities[place] * float(kDepth + 1 - distance);
      row.emplace_back(place, value);
      squares += value * value;
    }
  }
  for (auto& [place, value] : row) value /= std::sqrt(squares + 1);
  row.emplace_back(0, 1);
  return row;
}

Eigen::VectorXf likeness_of(const MotifRow& row, const Eigen::MatrixXf& weights) {
  Eigen::VectorXf scores = Eigen::VectorXf::Zero(weights.rows());
  for (const auto& [place, value] : row) scores += value * weights.col(place);
  return scores.array().logistic();
}

Likeness liken(const CallGraph& graph, const MotifModel& model) {
  const std::vector blank(model.weights.rows(), std::vector<float>(graph.size()));
  Likeness likeness{blank, blank};
  const MotifRows rows(graph, model);
  parallel_for(graph.size(), [&](size_t id) {
    const Eigen::VectorXf alone = likeness_of(rows.alone(id), model.weights);
    const Eigen::VectorXf with_callees =
        graph[id].callees.empty() ? alone : likeness_of(rows.with_callees(id), model.weights);
    for (size_t i = 0; i < blank.size(); ++i) {
      likeness.alone[i][id] = alone(i);
      likeness.with_callees[i][id] = with_callees(i);
    }
  });
  return likeness;
}

}  // namespace offramp
