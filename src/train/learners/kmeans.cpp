#include <cmath>

#include "formats/boosting.h"
#include "support/error.h"
#include "train/learners/points.h"
#include "train/learners/polynomials.h"
#include "train/random.h"

namespace offramp {
namespace {

using Eigen::ArrayXXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::MatrixXf;
using Eigen::VectorXd;
using Eigen::VectorXf;

constexpr int kMostSteps = 100;
constexpr double kTolerance = 1e-4;

constexpr int kLabelledSteps = 50;
constexpr size_t kSampleSize = 4096;
constexpr double kFirstStride = 0.3;
constexpr float kGivingUp = 0.3F;
constexpr float kLeastScore = -30;  // Lower ones would give denormal shares, which are slow.

// The nearest centre c is the one with the highest c.x - |c|^2 / 2, as |x|^2 is the same for all.
VectorXd offsets_of(const MatrixXd& centres) { return -centres.rowwise().squaredNorm() / 2; }

// Each point's nearest centre. A point is looked at again only once the centres have moved enough
// to use up its lead over the second nearest, which after the first steps few have.
class Assignment {
 public:
  explicit Assignment(const MatrixXd& values)
      : values_(values), nearest_(values.rows()), leads_(values.rows()) {}

  const std::vector<uint32_t>& update(const MatrixXd& centres, const VectorXd& moves) {
    const double longest = moves.maxCoeff();
    const VectorXd offsets = offsets_of(centres);
    VectorXd point;
    VectorXd scores;
    for (Index i = 0; i < values_.rows(); ++i) {
      leads_[i] -= moves[nearest_[i]] + longest;
      if (leads_[i] > 0) continue;
      point = values_.row(i);
      scores = offsets;
      scores.noalias() += centres * point;
      const auto distance = [&](double score) {
        return std::sqrt(std::max(point.squaredNorm() - 2 * score, 0.0));
      };
      const double first = distance(scores.maxCoeff(&nearest_[i]));
      scores[nearest_[i]] = -HUGE_VAL;
      leads_[i] = distance(scores.maxCoeff()) - first;
    }
    return nearest_;
  }

 private:
  const MatrixXd& values_;
  std::vector<uint32_t> nearest_;
  std::vector<double> leads_;
};

// k-means++: each centre is a point, drawn by its squared distance from the centres so far.
MatrixXd spread_centres(const Points& points, size_t clusters) {
  MatrixXd centres(clusters, points.values.cols());
  VectorXd distances = VectorXd::Ones(points.values.rows());
  Random random(0);
  for (Index k = 0; k < centres.rows(); ++k) {
    const VectorXd chances = distances.cwiseProduct(points.weights);
    if (chances.sum() == 0) {
      throw Error("the data has only {} distinct rows; ask for fewer clusters", k);
    }
    Index drawn = 0;
    double left = random.fraction() * chances.sum();
    while (drawn + 1 < chances.size() && left >= chances[drawn]) left -= chances[drawn++];
    centres.row(k) = points.values.row(drawn);
    const VectorXd to_new = (points.values.rowwise() - centres.row(k)).rowwise().squaredNorm();
    distances = k == 0 ? to_new : distances.cwiseMin(to_new);
  }
  return centres;
}

// Lloyd's step: moves each centre to the mean of its points, and returns how far. One that has no
// points stays where it is.
VectorXd move_centres(const Points& points, const std::vector<uint32_t>& clusters,
                      MatrixXd& centres) {
  const Centres next = centres_of(points.values, points.weights, clusters, centres.rows());
  VectorXd moves = VectorXd::Zero(centres.rows());
  for (Index k = 0; k < centres.rows(); ++k) {
    if (next.weights[k] == 0) continue;
    moves[k] = (next.means.row(k) - centres.row(k)).norm();
    centres.row(k) = next.means.row(k);
  }
  return moves;
}

MatrixXd free_centres(const Points& points, size_t clusters) {
  MatrixXd centres = spread_centres(points, clusters);
  Assignment assignment(points.values);
  VectorXd moves = VectorXd::Zero(centres.rows());
  for (int step = 0; step < kMostSteps; ++step) {
    moves = move_centres(points, assignment.update(centres, moves), centres);
    if (moves.squaredNorm() < kTolerance) break;
  }
  return centres;
}

// How each centre is drawn: towards the points of its class, and away from each point by the share
// of it that the centre now takes. The shares are those of a soft nearest-centre rule.
MatrixXd pulls_on(const MatrixXd& centres, const Points& points) {
  MatrixXf shares = points.values.cast<float>() * centres.transpose().cast<float>();
  shares.rowwise() += offsets_of(centres).transpose().cast<float>();
  const VectorXf highest = shares.rowwise().maxCoeff();
  shares = (shares.colwise() - highest).array().max(kLeastScore).exp();
  const VectorXf sums = shares.rowwise().sum();
  VectorXf weights = points.weights.cast<float>();
  for (Index i = 0; i < shares.rows(); ++i) {
    // A point deep in another class's ground is lost anyway, and counts for less.
    weights[i] *= std::pow(shares(i, points.classes[i]) / sums[i], kGivingUp);
  }
  shares = (-weights.cwiseQuotient(sums)).asDiagonal() * shares;
  for (Index i = 0; i < shares.rows(); ++i) shares(i, points.classes[i]) += weights[i];
  const VectorXd totals = shares.colwise().sum().cast<double>();
  return (shares.transpose() * points.values.cast<float>()).cast<double>() -
         totals.asDiagonal() * centres;
}

// With labels, Lloyd's steps would take the centres to where points are dense, whatever their
// class. So they start at the classes' means and go where the labels pull them, which is soft
// learning vector quantisation. A coordinate's stride grows while its pull keeps its sign, as in
// Rprop.
MatrixXd class_centres(const Points& points, size_t classes) {
  const MatrixXd means = centres_of(points.values, points.weights, points.classes, classes).means;
  const Points sample = sample_of(points, kSampleSize);
  MatrixXd centres = means;
  ArrayXXd strides = ArrayXXd::Constant(means.rows(), means.cols(), kFirstStride);
  ArrayXXd last = ArrayXXd::Zero(means.rows(), means.cols());
  for (int step = 0; step < kLabelledSteps; ++step) {
    // Its mean pulls as one point does, which holds a centre whose class lies clear of the rest.
    const ArrayXXd direction = (pulls_on(centres, sample) + means - centres).array().sign();
    strides = (direction * last > 0).select(1.2 * strides, strides);
    strides = (direction * last < 0).select(0.5 * strides, strides);
    centres.array() += direction * strides;
    last = direction;
  }
  return centres;
}

}  // namespace

Model learn_kmeans(const Dataset& data, const Weights& weights, std::optional<size_t> clusters) {
  const Points points = standardise(data, weights);
  const MatrixXd centres =
      clusters ? free_centres(points, *clusters) : class_centres(points, data.labels.size());
  Model model = linear_model(data, points, centres, offsets_of(centres));
  if (clusters) model.labels = numbered_labels(*clusters);
  return model;
}

}  // namespace offramp
