#include <cmath>
#include <utility>

#include "dataset/metrics.h"
#include "train/learners/points.h"
#include "train/learners/polynomials.h"

namespace offramp {
namespace {

// Each variance gains a share of the feature's variance over all classes. Otherwise a field that is
// constant within a class would decide everything, which suits some data and ruins other.
constexpr double kSmoothings[] = {1e-2, 1e-1, 1e-4, 1e-8};

// Each score is the logarithm of the class's share times its density, less a common constant.
Model gaussians(const Dataset& data, const Points& points, const Centres& centres,
                const Eigen::MatrixXd& variances) {
  Polynomial scores;
  for (Eigen::Index c = 0; c < centres.means.rows(); ++c) {
    double bias = std::log(centres.weights[c] / centres.weights.sum());
    std::vector<Term>& terms = scores.terms.emplace_back(data.width());
    for (Eigen::Index i = 0; i < centres.means.cols(); ++i) {
      const double scale = points.scale[i];
      if (scale == 0) continue;
      const double mean = centres.means(c, i);
      const double variance = variances(c, i);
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

}  // namespace

Model learn_bayes(const Dataset& data, const Weights& weights) {
  const Points points = standardise(data, weights);
  const size_t classes = data.labels.size();
  const Centres centres = centres_of(points.values, points.weights, points.classes, classes);
  const Eigen::MatrixXd variances =
      centres_of(points.values.cwiseAbs2(), points.weights, points.classes, classes).means -
      centres.means.cwiseAbs2();

  Model best;
  double to_beat = -1;
  for (const double smoothing : kSmoothings) {
    Model model = gaussians(data, points, centres, variances.array().max(0) + smoothing);
    // By accuracy alone, a model that answers only the commonest classes would win.
    const double score = macro_f1(confusion_of(model, data, weights));
    if (score <= to_beat) continue;
    to_beat = score;
    best = std::move(model);
  }
  return best;
}

}  // namespace offramp
