// IR2Vec's symbolic embedding. A vocabulary gives each entity a vector, an instruction is the
// weighted sum of its entities, and a function the sum of its instructions. The sum is linear, so
// the cache keeps counts of entities, and they serve any vocabulary.

#pragma once

#include <span>
#include <vector>

#include "model/model.h"
#include "scan/detect/graph.h"

namespace offramp {

using Embedding = std::vector<double>;

// `vocabulary` has a row for each entity.
Embedding embed(const EntityCounts& counts, const Matrix& vocabulary);

void add_to(Embedding& sum, std::span<const double> term);

// Each function's embedding with its callee's in place of each call, from the leaves up. Functions
// that call each other take each other's own instructions, once.
std::vector<Embedding> embed_with_callees(const CallGraph& graph, const Matrix& vocabulary);

}  // namespace offramp
