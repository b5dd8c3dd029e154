// The network's view of a function: the direction and the size of its embedding, alone and with its
// callees, beside the measures of its body and the clues in it and near it.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "scan/detect/embedding.h"
#include "scan/detect/graph.h"
#include "scan/detect/scan_model.h"

namespace offramp {

// Raw sums span many powers of ten, so scaling them to a range leaves most functions near zero.
std::vector<double> direction_and_size(const Embedding& embedding);

std::vector<double> classifier_row(const CallGraph& graph, FunctionId id, const Embedding& own,
                                   const Embedding& with_callees,
                                   std::span<const std::string> labels);

// A function too small to be an algorithm is not worth the network's time.
bool is_worth_classifying(const FunctionNode& node);

// The network's probabilities for a function.
struct Opinion {
  float of_none = 1;
  std::vector<float> of_known;  // In the order of known_algorithms(). Empty if it was not asked.
  std::string users_class;      // The likeliest of the classes that a user has added.
  float of_users_class = 0;

  float of(size_t algorithm) const { return algorithm < of_known.size() ? of_known[algorithm] : 0; }
};

std::vector<Opinion> classify(const CallGraph& graph, const ScanModel& model);

}  // namespace offramp
