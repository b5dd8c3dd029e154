#include <cmath>
#include <string>

#include "support/error.h"
#include "train/learners/points.h"
#include "train/learners/polynomials.h"
#include "train/random.h"

namespace offramp {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int kMostSteps = 100;
constexpr double kTolerance = 1e-4;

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

// Lloyd's steps. A centre that loses all its points stays where it is. Returns each point's
// cluster.
std::vector<uint32_t> settle(const Points& points, MatrixXd& centres) {
  Assignment assignment(points.values);
  VectorXd moves = VectorXd::Zero(centres.rows());
  for (int step = 0; step < kMostSteps; ++step) {
    const Centres next = centres_of(points.values, points.weights,
                                    assignment.update(centres, moves), centres.rows());
    moves.setZero();
    for (Index k = 0; k < centres.rows(); ++k) {
      if (next.weights[k] == 0) continue;
      moves[k] = (next.means.row(k) - centres.row(k)).norm();
      centres.row(k) = next.means.row(k);
    }
    if (moves.squaredNorm() < kTolerance) break;
  }
  return assignment.update(centres, moves);
}

// Pairs off the cluster and the class that share the most, then the next two, and so on.
MatrixXd in_class_order(const Points& points, const MatrixXd& centres,
                        const std::vector<uint32_t>& clusters) {
  MatrixXd overlaps = MatrixXd::Zero(centres.rows(), centres.rows());
  for (Index i = 0; i < points.weights.size(); ++i) {
    overlaps(clusters[i], points.classes[i]) += points.weights[i];
  }
  MatrixXd ordered = centres;
  for (Index pairs = 0; pairs < centres.rows(); ++pairs) {
    Index cluster = 0;
    Index class_number = 0;
    overlaps.maxCoeff(&cluster, &class_number);
    ordered.row(class_number) = centres.row(cluster);
    overlaps.row(cluster).setConstant(-1);
    overlaps.col(class_number).setConstant(-1);
  }
  return ordered;
}

}  // namespace

Model learn_kmeans(const Dataset& data, const Weights& weights, std::optional<size_t> clusters) {
  const Points points = standardise(data, weights);
  MatrixXd centres =
      clusters
          ? spread_centres(points, *clusters)
          : centres_of(points.values, points.weights, points.classes, data.labels.size()).means;
  const std::vector<uint32_t> nearest = settle(points, centres);
  if (!clusters) centres = in_class_order(points, centres, nearest);

  Model model = linear_model(data, points, centres, offsets_of(centres));
  if (clusters) {
    model.labels.clear();
    for (size_t k = 0; k < *clusters; ++k) model.labels.push_back(std::to_string(k));
  }
  return model;
}

}  // namespace offramp
