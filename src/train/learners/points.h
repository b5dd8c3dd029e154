#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

#include "dataset/dataset.h"

namespace offramp {

// Rows with each feature moved and scaled to a mean of 0 and a variance of 1.
//
// A sum cannot be blind to padding, as a tree can. So a short frame counts half as it is and half
// padded, and the model does not come to lean on the difference.
struct Points {
  Eigen::MatrixXd values;  // A row for each point.
  Eigen::VectorXd weights;
  std::vector<uint32_t> classes;
  Eigen::VectorXd mean;
  Eigen::VectorXd scale;  // Multiplies a feature. It is 0 for one that never varies.
};

Points standardise(const Dataset& data, const Weights& weights);

// Points that weigh about `size` in all, and stand for the rest.
Points sample_of(const Points& points, size_t size);

// The weighted mean of each group's points, a row for each, and the group's weight.
struct Centres {
  Eigen::MatrixXd means;
  Eigen::VectorXd weights;
};
Centres centres_of(const Eigen::MatrixXd& values, const Eigen::VectorXd& weights,
                   const std::vector<uint32_t>& groups, size_t count);

// The model whose score s is `slopes.row(s) . point + offsets[s]`, with the scaling folded in.
Model linear_model(const Dataset& data, const Points& points, const Eigen::MatrixXd& slopes,
                   const Eigen::VectorXd& offsets);

}  // namespace offramp
