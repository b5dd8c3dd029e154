// The neutral model. Every reader and learner ends here, and everything else starts here.
//
// A model turns a row into scores, by one of a few forms, and the scores into a class, by one of
// two rules. A library's habits (its comparison, float width, intercepts, link function, tree
// weights) are the reader's concern: it folds them into these forms.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "model/forest.h"

namespace offramp {

struct Feature {
  std::string name;  // Empty where the model's file does not say.
  // For a text column: the value is the text's index here, or -1 for any other text.
  std::vector<std::string> categories;

  bool operator==(const Feature&) const = default;
};

// What one feature adds to one score. Keeping the centre apart avoids cancellation.
struct Term {
  double centre = 0;
  double linear = 0;
  double square = 0;

  template <typename Real>
  Real at(Real x) const {
    return (x - centre) * (linear + square * (x - centre));
  }
  bool operator==(const Term&) const = default;
};

// score[s] = bias[s] + the sum over features f of terms[s][f].at(row[f]).
// Linear models, k-means and Gaussian naive Bayes, with any scaler or PCA folded in.
struct Polynomial {
  std::vector<double> bias;
  std::vector<std::vector<Term>> terms;
};

// A row-major matrix.
struct Matrix {
  size_t rows = 0;
  size_t columns = 0;
  std::vector<double> values;

  double at(size_t row, size_t column) const { return values[row * columns + column]; }
};

enum class Activation { kIdentity, kRelu, kTanh, kLogistic };

// output = activation(weights * input + bias); `weights` has a row for each output.
struct Layer {
  Matrix weights;
  std::vector<double> bias;
  Activation activation = Activation::kIdentity;
};

// The scores are the outputs of Model::layers themselves: a neural network.
struct Outputs {};

// Each of the `k` points nearest to the row adds a vote to its class's score. Of points equally
// near, the earlier counts.
struct Neighbours {
  Matrix points;
  std::vector<uint32_t> classes;
  size_t k = 1;
  double power = 2;          // Of the Minkowski distance.
  bool by_distance = false;  // A vote weighs 1 / distance, and not 1.
};

enum class Kernel { kRbf, kPolynomial, kSigmoid };

// score[s] = bias[s] + the sum over support vectors v of weights[s][v] * kernel(row, v).
struct KernelMachine {
  Kernel kernel = Kernel::kRbf;
  double gamma = 1;
  double offset = 0;
  double degree = 3;
  Matrix vectors;
  Matrix weights;
  std::vector<double> bias;
};

using Form = std::variant<Forest, Polynomial, Outputs, Neighbours, KernelMachine>;

enum class Rule {
  // A score for each class. The highest wins, and the first of equals. A two-class margin m is the
  // scores {0, m}.
  kHighest,
  // A score for each pair of classes i < j, in the order (0,1), (0,2), ... (1,2), ... Above zero it
  // votes for i, otherwise for j. Most votes win, and the first of equals.
  kPairwise,
};

// What the scores mean, which matters only to a model's confidence.
enum class Scale {
  kProbability,  // They add up to one.
  kLogOdds,      // Their softmax is the probability.
  kOther,
};

struct Model {
  std::vector<Feature> features;
  std::vector<std::string> labels;  // Of each class: its name, or its number as text.
  std::vector<Layer> layers;        // Applied to the row before the form. Usually there are none.
  Form form;
  Rule rule = Rule::kHighest;
  Scale scale = Scale::kOther;
  // If above zero, the last label has no score. It is the answer where the highest score leads the
  // next by less than this. See model/unsure.h; no file holds such a model.
  double lead = 0;
};

// How many scores the model's rule takes.
size_t score_count(const Model& model);

std::vector<std::string> feature_names(const Model& model);

}  // namespace offramp
