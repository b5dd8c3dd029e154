// Trains the paper's network: inputs scaled to [0, 1], hidden layers with batch normalisation, ReLU
// and 25% dropout, a softmax, and SGD on the cross-entropy. With no hidden layer it is a logistic
// regression.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/model.h"

namespace offramp {

struct Examples {
  std::vector<std::string> labels;
  size_t width = 0;
  std::vector<float> rows;
  std::vector<uint32_t> classes;
  std::vector<double> weights;  // How often each is drawn.

  void add(std::span<const double> row, const std::string& label, double weight = 1);
};

struct NetworkPlan {
  std::vector<size_t> hidden;
  size_t steps = 0;  // Each on a batch of 64.
  float rate = 0.05F;
  float decay = 1e-4F;
};

// The scaling and the normalisation are folded into the model's layers.
Model train_network(const Examples& examples, const NetworkPlan& plan);

}  // namespace offramp
