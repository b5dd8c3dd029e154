#include "model/evaluate.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "support/overloaded.h"

namespace offramp {
namespace {

using Row = std::span<const double>;
using Scores = std::vector<double>;

double dot(const Matrix& matrix, size_t index, Row row) {
  return std::inner_product(row.begin(), row.end(), &matrix.values[index * matrix.columns], 0.0);
}

// The Minkowski distance, before its root is taken.
double spread(const Matrix& points, size_t index, Row row, double power) {
  double sum = 0;
  for (size_t i = 0; i < row.size(); ++i) {
    sum += std::pow(std::abs(row[i] - points.at(index, i)), power);
  }
  return sum;
}

double activate(Activation activation, double x) {
  if (activation == Activation::kRelu) return std::max(x, 0.0);
  if (activation == Activation::kTanh) return std::tanh(x);
  return activation == Activation::kLogistic ? 1 / (1 + std::exp(-x)) : x;
}

Scores evaluate(const Layer& layer, Row row) {
  Scores output(layer.bias.size());
  for (size_t i = 0; i < output.size(); ++i) {
    output[i] = activate(layer.activation, dot(layer.weights, i, row) + layer.bias[i]);
  }
  return output;
}

double linear_value(const LinearLeaf& leaf, Row row, double if_missing) {
  double sum = leaf.constant;
  for (size_t i = 0; i < leaf.features.size(); ++i) {
    if (std::isnan(row[leaf.features[i]])) return if_missing;
    sum += leaf.weights[i] * row[leaf.features[i]];
  }
  return sum;
}

Scores evaluate(const Forest& forest, Row row) {
  Scores sums = forest.bias;
  for (const Tree& tree : forest.trees) {
    const uint32_t leaf = find_leaf(forest, tree, row);
    for (size_t i = 0; i < tree.width; ++i) {
      const double value = tree.leaf(leaf)[i];
      sums[tree.first_score + i] +=
          tree.linear.empty() ? value : linear_value(tree.linear[leaf], row, value);
    }
  }
  return sums;
}

Scores evaluate(const Polynomial& polynomial, Row row) {
  Scores sums = polynomial.bias;
  for (size_t score = 0; score < sums.size(); ++score) {
    for (size_t i = 0; i < row.size(); ++i) sums[score] += polynomial.terms[score][i].at(row[i]);
  }
  return sums;
}

Scores evaluate(const Neighbours& neighbours, Row row, size_t classes) {
  std::vector<std::pair<double, size_t>> nearest(neighbours.points.rows);
  for (size_t i = 0; i < nearest.size(); ++i) {
    nearest[i] = {spread(neighbours.points, i, row, neighbours.power), i};
  }
  const size_t k = std::min(neighbours.k, nearest.size());
  std::ranges::partial_sort(nearest, nearest.begin() + k);

  Scores votes(classes);
  for (const auto& [distance, point] : std::span(nearest).first(k)) {
    double weight = 1;
    if (neighbours.by_distance) {
      // Points that equal the row outvote all others.
      weight = nearest[0].first == 0 ? distance == 0 : std::pow(distance, -1 / neighbours.power);
    }
    votes[neighbours.classes[point]] += weight;
  }
  return votes;
}

double similarity(const KernelMachine& machine, size_t index, Row row) {
  if (machine.kernel == Kernel::kRbf) {
    return std::exp(-machine.gamma * spread(machine.vectors, index, row, 2));
  }
  const double x = machine.gamma * dot(machine.vectors, index, row) + machine.offset;
  return machine.kernel == Kernel::kSigmoid ? std::tanh(x) : std::pow(x, machine.degree);
}

Scores evaluate(const KernelMachine& machine, Row row) {
  Scores similarities(machine.vectors.rows);
  for (size_t i = 0; i < similarities.size(); ++i) similarities[i] = similarity(machine, i, row);
  Scores sums = machine.bias;
  for (size_t i = 0; i < sums.size(); ++i) sums[i] += dot(machine.weights, i, similarities);
  return sums;
}

}  // namespace

std::vector<double> scores(const Model& model, std::span<const double> row) {
  Scores values(row.begin(), row.end());
  for (const Layer& layer : model.layers) values = evaluate(layer, values);
  return std::visit(
      Overloaded{
          [&](const Outputs&) { return values; },
          [&](const Neighbours& form) { return evaluate(form, values, model.labels.size()); },
          [&](const auto& form) { return evaluate(form, values); },
      },
      model.form);
}

uint32_t decide(const Model& model, std::span<const double> scores) {
  const uint32_t best = decide<double>(model.rule, model.labels.size(), scores);
  if (model.lead <= 0) return best;
  const auto close = [&](double score) { return scores[best] - score < model.lead; };
  return std::ranges::count_if(scores, close) > 1 ? scores.size() : best;
}

uint32_t predict(const Model& model, std::span<const double> row) {
  return decide(model, scores(model, row));
}

}  // namespace offramp
