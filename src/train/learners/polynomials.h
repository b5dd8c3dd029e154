// The learners whose scores are sums over features. They have no way for a missing value, and
// refuse one.

#pragma once

#include <cstddef>
#include <optional>

#include "dataset/dataset.h"

namespace offramp {

// Each class against the rest, with the squared hinge loss and C = 1, on standardised features.
Model learn_svm(const Dataset& data, const Weights& weights);

// Gaussian naive Bayes, with the smoothing of variances that gives the best macro F1.
Model learn_bayes(const Dataset& data, const Weights& weights);

// The nearest centre, on standardised features. With `clusters` it is plain k-means, and the
// classes are the clusters' numbers. Otherwise each class has a centre, and the labels steer it.
Model learn_kmeans(const Dataset& data, const Weights& weights, std::optional<size_t> clusters);

// An error if any value is missing or infinite.
void require_finite(const Dataset& data);

}  // namespace offramp
