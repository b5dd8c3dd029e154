// For each class it minimises |w|^2 / 2 + the sum of weight * max(0, 1 - y * w.x)^2, as LIBLINEAR
// does, which however cannot weigh rows. While the same points stay inside the margin, this is a
// least-squares problem, so Newton's method solves one such after another. Few points cross the
// margin at each step, and only those change the equations.

#include <Eigen/Cholesky>
#include <utility>

#include "support/parallel.h"
#include "train/learners/points.h"
#include "train/learners/polynomials.h"

namespace offramp {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int kMostSteps = 100;
constexpr double kTolerance = 1e-5;

// The lower half of the sum over `rows` of weight * x x'.
MatrixXd scatter(const MatrixXd& x, const ArrayXd& weights, const std::vector<Index>& rows) {
  constexpr size_t kChunk = 256;
  MatrixXd sum = MatrixXd::Zero(x.cols(), x.cols());
  MatrixXd chunk;
  for (size_t first = 0; first < rows.size(); first += kChunk) {
    chunk.resize(x.cols(), static_cast<Index>(std::min(kChunk, rows.size() - first)));
    for (Index i = 0; i < chunk.cols(); ++i) {
      chunk.col(i) = std::sqrt(weights[rows[first + i]]) * x.row(rows[first + i]);
    }
    sum.selfadjointView<Eigen::Lower>().rankUpdate(chunk);
  }
  return sum;
}

// The scatter of the points inside the margin.
class Curvature {
 public:
  // All start inside.
  Curvature(const MatrixXd& x, const ArrayXd& weights)
      : x_(&x), weights_(&weights), sum_(MatrixXd::Zero(x.cols(), x.cols())), is_inside_(x.rows()) {
    update(ArrayXd::Ones(x.rows()));
  }

  void update(const ArrayXd& shortfalls) {
    std::vector<Index> inside;
    std::vector<Index> entered;
    std::vector<Index> left;
    for (Index i = 0; i < shortfalls.size(); ++i) {
      const bool now = shortfalls[i] > 0;
      if (now) inside.push_back(i);
      if (now != is_inside_[i]) (now ? entered : left).push_back(i);
      is_inside_[i] = now;
    }
    if (inside.size() <= entered.size() + left.size()) {
      sum_ = scatter(*x_, *weights_, inside);
    } else {
      sum_ += scatter(*x_, *weights_, entered) - scatter(*x_, *weights_, left);
    }
  }

  VectorXd newton_step(const VectorXd& gradient) const {
    const MatrixXd hessian = MatrixXd::Identity(sum_.rows(), sum_.cols()) + 2 * sum_;
    return hessian.ldlt().solve(-gradient);
  }

 private:
  const MatrixXd* x_;
  const ArrayXd* weights_;
  MatrixXd sum_;
  std::vector<bool> is_inside_;
};

VectorXd solve(const MatrixXd& x, const ArrayXd& y, const ArrayXd& weights, Curvature curvature) {
  VectorXd w = VectorXd::Zero(x.cols());
  ArrayXd shortfalls = ArrayXd::Ones(x.rows());  // 1 - y * w.x
  double cost = weights.sum();
  for (int steps = 0; steps < kMostSteps; ++steps) {
    const VectorXd pulls = 2 * weights * y * shortfalls.max(0);
    const VectorXd step = curvature.newton_step(w - x.transpose() * pulls);
    const ArrayXd gains = y * (x * step).array();
    const auto cost_at = [&](double length) {
      return (w + length * step).squaredNorm() / 2 +
             (weights * (shortfalls - length * gains).max(0).square()).sum();
    };
    double length = 1;
    double next = cost_at(length);
    while (next > cost && length > kTolerance) next = cost_at(length /= 2);
    w += length * step;
    shortfalls -= length * gains;
    if (std::exchange(cost, next) - next < kTolerance * next) break;
    curvature.update(shortfalls);
  }
  return w;
}

}  // namespace

Model learn_svm(const Dataset& data, const Weights& weights) {
  Points points = standardise(data, weights);
  const Index width = points.values.cols();
  MatrixXd& x = points.values;
  x.conservativeResize(Eigen::NoChange, width + 1);
  x.col(width).setOnes();  // Its weight is the intercept.
  const ArrayXd counts = points.weights;
  const Curvature start(x, counts);

  // Two classes need one hyperplane: the first class scores 0.
  const size_t first = data.labels.size() == 2 ? 1 : 0;
  MatrixXd planes = MatrixXd::Zero(std::ssize(data.labels), width + 1);
  parallel_for(data.labels.size() - first, [&](size_t index) {
    const size_t own = first + index;
    ArrayXd y(x.rows());
    for (Index i = 0; i < x.rows(); ++i) y[i] = points.classes[i] == own ? 1 : -1;
    planes.row(static_cast<Index>(own)) = solve(x, y, counts, start);
  });
  return linear_model(data, points, planes.leftCols(width), planes.col(width));
}

}  // namespace offramp
