#include "train/learners/points.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"
#include "train/learners/polynomials.h"
#include "train/sampling.h"

namespace offramp {
namespace {

using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Points gather(const Dataset& data, const Weights& weights) {
  std::vector<float> floors;
  std::ranges::transform(data.features, std::back_inserter(floors), least_distinct_value);
  std::vector<float> values;
  std::vector<double> counts;
  std::vector<float> padded(data.width());
  Points points;
  const auto add = [&](std::span<const float> row, double weight, uint32_t class_number) {
    values.insert(values.end(), row.begin(), row.end());
    counts.push_back(weight);
    points.classes.push_back(class_number);
  };
  for (size_t row = 0; row < data.size(); ++row) {
    if (weights[row] == 0) continue;
    for (size_t i = 0; i < data.width(); ++i) {
      const float value = data.row(row)[i];
      padded[i] = value > 0 ? std::max(value, floors[i]) : value;  // 0 stands for absent.
    }
    const bool is_short = !std::ranges::equal(padded, data.row(row));
    add(data.row(row), is_short ? weights[row] / 2 : weights[row], data.classes[row]);
    if (is_short) add(padded, weights[row] / 2, data.classes[row]);
  }
  points.values =
      RowMajor::Map(values.data(), std::ssize(counts), std::ssize(padded)).cast<double>();
  points.weights = Eigen::VectorXd::Map(counts.data(), std::ssize(counts));
  return points;
}

}  // namespace

void require_finite(const Dataset& data) {
  const auto bad = std::ranges::find_if(data.values, [](float x) { return !std::isfinite(x); });
  if (bad == data.values.end()) return;
  const std::string& name = data.features[(bad - data.values.begin()) % data.width()].name;
  throw Error(
      "column {} has {} values, which only tree, forest and boost can take; use one of those, fill "
      "the cells in, or give --ignore '{}'",
      name, std::isnan(*bad) ? "missing" : "infinite", name);
}

Points standardise(const Dataset& data, const Weights& weights) {
  require_finite(data);
  Points points = gather(data, weights);
  const Eigen::VectorXd shares = points.weights / points.weights.sum();
  points.mean = points.scale = Eigen::VectorXd::Zero(points.values.cols());
  for (Eigen::Index i = 0; i < points.values.cols(); ++i) {
    auto column = points.values.col(i);
    const bool varies = column.minCoeff() < column.maxCoeff();
    // A model file holds the mean as a float.
    points.mean[i] = static_cast<float>(column.dot(shares));
    column.array() -= points.mean[i];
    if (varies) points.scale[i] = 1 / std::sqrt(column.cwiseAbs2().dot(shares));
    column *= points.scale[i];
  }
  return points;
}

Points sample_of(const Points& points, size_t size) {
  const Weights counts = thin_out({points.weights.begin(), points.weights.end()}, size);
  std::vector<Eigen::Index> kept;
  Points sample{.mean = points.mean, .scale = points.scale};
  for (Eigen::Index i = 0; i < points.values.rows(); ++i) {
    if (counts[i] == 0) continue;
    kept.push_back(i);
    sample.classes.push_back(points.classes[i]);
  }
  sample.values = points.values(kept, Eigen::all);
  sample.weights = Eigen::VectorXd::Map(counts.data(), std::ssize(counts))(kept);
  return sample;
}

Centres centres_of(const Eigen::MatrixXd& values, const Eigen::VectorXd& weights,
                   const std::vector<uint32_t>& groups, size_t count) {
  const auto rows = static_cast<Eigen::Index>(count);
  Centres centres{Eigen::MatrixXd::Zero(rows, values.cols()), Eigen::VectorXd::Zero(rows)};
  for (Eigen::Index i = 0; i < values.rows(); ++i) {
    centres.means.row(groups[i]) += weights[i] * values.row(i);
    centres.weights[groups[i]] += weights[i];
  }
  for (Eigen::Index group = 0; group < rows; ++group) {
    if (centres.weights[group] > 0) centres.means.row(group) /= centres.weights[group];
  }
  return centres;
}

Model linear_model(const Dataset& data, const Points& points, const Eigen::MatrixXd& slopes,
                   const Eigen::VectorXd& offsets) {
  Polynomial scores;
  for (Eigen::Index score = 0; score < slopes.rows(); ++score) {
    scores.bias.push_back(static_cast<float>(offsets[score]));
    std::vector<Term>& terms = scores.terms.emplace_back();
    for (Eigen::Index i = 0; i < slopes.cols(); ++i) {
      terms.push_back({.centre = points.mean[i],
                       .linear = static_cast<float>(slopes(score, i) * points.scale[i])});
    }
  }
  return {.features = data.features, .labels = data.labels, .form = std::move(scores)};
}

}  // namespace offramp
