#include <cmath>

#include "train/learners/points.h"
#include "train/learners/polynomials.h"

namespace offramp {
namespace {

// Each variance gains this share of the feature's variance over all classes. Otherwise a field that
// is constant within a class would decide everything.
constexpr double kSmoothing = 1e-2;

}  // namespace

Model learn_bayes(const Dataset& data, const Weights& weights) {
  const Points points = standardise(data, weights);
  const size_t classes = data.labels.size();
  const Centres centres = centres_of(points.values, points.weights, points.classes, classes);
  const Eigen::MatrixXd squares =
      centres_of(points.values.cwiseAbs2(), points.weights, points.classes, classes).means;

  // Each score is the logarithm of the class's share times its density, less a common constant.
  Polynomial scores;
  for (Eigen::Index c = 0; c < centres.means.rows(); ++c) {
    double bias = std::log(centres.weights[c] / centres.weights.sum());
    std::vector<Term>& terms = scores.terms.emplace_back(data.width());
    for (Eigen::Index i = 0; i < centres.means.cols(); ++i) {
      const double scale = points.scale[i];
      if (scale == 0) continue;
      const double mean = centres.means(c, i);
      const double variance = squares(c, i) - mean * mean + kSmoothing;
      terms[i] = {.centre = static_cast<float>(points.mean[i] + mean / scale),
                  .square = static_cast<float>(-scale * scale / (2 * variance))};
      bias -= std::log(variance) / 2;
    }
    scores.bias.push_back(static_cast<float>(bias));
  }
  return {.features = data.features,
          .labels = data.labels,
          .form = std::move(scores),
          .scale = Scale::kLogOdds};
}

}  // namespace offramp
