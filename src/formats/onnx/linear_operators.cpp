// ONNX-ML's linear models and support vector machines.

#include <array>
#include <utility>

#include "formats/limits.h"
#include "formats/onnx/tensor.h"

namespace offramp::onnx {
namespace {

constexpr std::string_view kMisfit = "has coefficients that do not fit its input";

Value affine(Algebra& algebra, Values args, std::vector<double> weights, double bias) {
  args.push_back({bias});
  weights.push_back(1);
  return algebra.sum(std::move(args), std::move(weights));
}

// The input times each row of the coefficients, plus an intercept for each row, or one for all.
Values linear_scores(const Call& call, std::string_view intercepts_name) {
  const Values& row = call.input(0).values;
  const std::vector<double> coefficients = call.operation.numbers("coefficients");
  call.require(!row.empty() && !coefficients.empty() && coefficients.size() % row.size() == 0,
               kMisfit);
  const size_t count = coefficients.size() / row.size();
  std::vector<double> intercepts = call.operation.numbers(intercepts_name);
  if (intercepts.size() <= 1) intercepts.resize(count, call.operation.number(intercepts_name, 0));
  call.require(intercepts.size() == count, kMisfit);

  Values scores;
  for (size_t i = 0; i < count; ++i) {
    const auto first = coefficients.begin() + i * row.size();
    scores.push_back(affine(call.algebra, row, {first, first + row.size()}, intercepts[i]));
  }
  return scores;
}

Tensors highest_score(const Call& call, Values scores) {
  if (scores.size() == 1) scores.insert(scores.begin(), call.algebra.sum(scores, {-1}));
  call.require(scores.size() == class_labels(call).values.size(), kMisfit);
  return classifier_outputs(call, call.algebra.apply(Op::kArgMax, scores), scores);
}

Tensors regressor_output(const Call& call, Values scores) {
  return {post_transform(call, call.operation.text("post_transform", "NONE"),
                         row_of(Type::kFloat, std::move(scores)))};
}

Tensors linear_classifier(const Call& call) {
  return highest_score(call, linear_scores(call, "intercepts"));
}

Tensors linear_regressor(const Call& call) {
  return regressor_output(call, linear_scores(call, "intercepts"));
}

Kernel kernel_named(const Call& call, std::string_view name) {
  if (name == "RBF") return Kernel::kRbf;
  if (name == "POLY") return Kernel::kPolynomial;
  call.require(name == "SIGMOID", fmt::format("is not supported with kernel {}", name));
  return Kernel::kSigmoid;
}

// The kernel of the row and each support vector. A linear kernel is a sum like any other, and so
// multiplies out into a weight for each feature.
Values similarities(const Call& call, size_t count) {
  Algebra& algebra = call.algebra;
  const Values& row = call.input(0).values;
  Matrix vectors{count, row.size(), call.operation.numbers("support_vectors")};
  call.require(vectors.values.size() == count * row.size(), kMisfit);

  Values results;
  const std::string_view kernel = call.operation.text("kernel_type", "LINEAR");
  for (uint32_t i = 0; i < count; ++i) {
    const auto first = vectors.values.begin() + i * row.size();
    const uint32_t machine = algebra.machines.size();
    results.push_back(kernel == "LINEAR"
                          ? algebra.sum(row, {first, first + row.size()})
                          : algebra.add({.op = Op::kKernel, .index = machine, .slot = i}));
  }
  if (kernel != "LINEAR") {
    const std::vector<double> parameters = call.operation.numbers("kernel_params");
    call.require(parameters.size() == 3, "lacks its kernel_params");
    algebra.hold(row.size());
    algebra.machines.push_back({row,
                                {kernel_named(call, kernel), parameters[0], parameters[1],
                                 parameters[2], std::move(vectors)}});
  }
  return results;
}

// LIBSVM's layout: the vectors come class by class, and each has a coefficient against each other
// class.
Values pairwise_scores(const Call& call, const std::vector<double>& vectors_per_class) {
  const size_t classes = vectors_per_class.size();
  std::vector<size_t> starts = {0};
  for (const double count : vectors_per_class) {
    starts.push_back(starts.back() + count_up_to(count, kMaxModelParts, "support vectors"));
  }
  const std::vector<double> coefficients = call.operation.numbers("coefficients");
  const std::vector<double> rho = call.operation.numbers("rho");
  call.require(classes == class_labels(call).values.size() &&
                   coefficients.size() == (classes - 1) * starts.back() &&
                   rho.size() == classes * (classes - 1) / 2,
               kMisfit);
  const Values kernels = similarities(call, starts.back());

  Values scores;
  for (size_t i = 0; i < classes; ++i) {
    for (size_t j = i + 1; j < classes; ++j) {
      Values args;
      std::vector<double> weights;
      for (const auto& [own, against] : {std::pair(i, j - 1), std::pair(j, i)}) {
        for (size_t vector = starts[own]; vector < starts[own + 1]; ++vector) {
          args.push_back(kernels[vector]);
          weights.push_back(coefficients[against * kernels.size() + vector]);
        }
      }
      scores.push_back(affine(call.algebra, args, weights, rho[scores.size()]));
    }
  }
  return scores;
}

Tensors svm_classifier(const Call& call) {
  Algebra& algebra = call.algebra;
  const std::vector<double> vectors_per_class = call.operation.numbers("vectors_per_class");
  if (vectors_per_class.empty()) return highest_score(call, linear_scores(call, "rho"));

  const uint32_t classes = vectors_per_class.size();
  const Value winner = algebra.apply(
      {.op = Op::kVote, .args = pairwise_scores(call, vectors_per_class), .index = classes});
  // Exporters and runtimes disagree on the sign of the scores, so nothing may depend on them.
  const size_t pairs = classes * (classes - 1) / 2;
  const bool per_class = classes == 2 || !call.operation.numbers("prob_a").empty();
  Values scores(per_class ? classes : pairs);
  for (Value& score : scores) score = algebra.add({.op = Op::kOpaque});
  return classifier_outputs(call, winner, scores);
}

Tensors svm_regressor(const Call& call) {
  call.require(call.operation.number("one_class", 0) == 0, "is not supported with one_class");
  if (call.operation.number("n_supports", 0) == 0) {
    return regressor_output(call, linear_scores(call, "rho"));
  }
  const std::vector<double> coefficients = call.operation.numbers("coefficients");
  return regressor_output(call, {affine(call.algebra, similarities(call, coefficients.size()),
                                        coefficients, call.operation.number("rho", 0))});
}

constexpr auto kOperators = std::to_array<Operator>({
    {"LinearClassifier", linear_classifier},
    {"LinearRegressor", linear_regressor},
    {"SVMClassifier", svm_classifier},
    {"SVMRegressor", svm_regressor},
});

}  // namespace

std::span<const Operator> linear_operators() { return kOperators; }

}  // namespace offramp::onnx
