// The learners whose scores are sums over features. They have no way for a missing value, and
// refuse one.

#pragma once

#include <cstddef>
#include <optional>

#include "dataset/dataset.h"

namespace offramp {

// Each class against the rest, with the squared hinge loss and C = 1, on standardised features.
Model learn_svm(const Dataset& data, const Weights& weights);

// Gaussian naive Bayes.
Model learn_bayes(const Dataset& data, const Weights& weights);

// k-means on standardised features. With `clusters`, the classes are the clusters' numbers.
// Otherwise there is a cluster for each class, named after the class that it overlaps most.
Model learn_kmeans(const Dataset& data, const Weights& weights, std::optional<size_t> clusters);

// An error if any value is missing or infinite.
void require_finite(const Dataset& data);

}  // namespace offramp
