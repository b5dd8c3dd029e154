#include "formats/validate.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "formats/limits.h"

namespace offramp {
namespace {

// What a form must take and give.
struct Ends {
  size_t inputs = 0;
  size_t scores = 0;
};

void require(bool holds, std::string_view part) {
  if (!holds) throw Error("it is damaged: its {} do not fit its features and classes", part);
}

void check_number(double number) {
  // Any sum or product of a few such numbers is still finite.
  constexpr double kLargest = 1e60;
  if (std::abs(number) <= kLargest) return;
  throw Error("it holds the weight {}; train it again, with scaled features or smaller steps",
              number);
}

void check_numbers(std::span<const double> numbers, size_t count, std::string_view part) {
  require(numbers.size() == count, part);
  std::ranges::for_each(numbers, check_number);
}

void check(const Matrix& matrix, size_t rows, size_t columns, std::string_view part) {
  require(rows > 0 && matrix.rows == rows && matrix.columns == columns, part);
  check_numbers(matrix.values, rows * columns, part);
}

void check(const LinearLeaf& leaf, Ends ends) {
  check_number(leaf.constant);
  check_numbers(leaf.weights, leaf.features.size(), "linear leaves");
  for (const uint32_t feature : leaf.features) require(feature < ends.inputs, "linear leaves");
}

void check(const Forest& forest, Ends ends) {
  require(!forest.trees.empty(), "trees");
  check_numbers(forest.bias, ends.scores, "intercepts");
  for (const Test& test : forest.tests) require(test.feature < ends.inputs, "splits");
  for (const Tree& tree : forest.trees) {
    require(tree.width > 0 && size_t{tree.first_score} + tree.width <= ends.scores, "trees");
    const size_t leaves = std::ranges::count_if(tree.nodes, &Node::is_leaf);
    check_numbers(tree.values, leaves * tree.width, "leaves");
    for (const LinearLeaf& leaf : tree.linear) check(leaf, ends);
  }
}

void check(const Polynomial& polynomial, Ends ends) {
  check_numbers(polynomial.bias, ends.scores, "intercepts");
  require(polynomial.terms.size() == ends.scores, "weights");
  for (const std::vector<Term>& terms : polynomial.terms) {
    require(terms.size() == ends.inputs, "weights");
    for (const Term& term : terms) {
      for (const double number : {term.centre, term.linear, term.square}) check_number(number);
    }
  }
}

void check(const Outputs& /*outputs*/, Ends ends) { require(ends.inputs == ends.scores, "layers"); }

void check(const Neighbours& neighbours, Ends ends) {
  check(neighbours.points, neighbours.classes.size(), ends.inputs, "points");
  require(std::ranges::max(neighbours.classes) < ends.scores, "points");
  require(neighbours.k > 0 && neighbours.k <= neighbours.points.rows, "neighbours");
  require(neighbours.power > 0 && std::isfinite(neighbours.power), "distances");
}

void check(const KernelMachine& machine, Ends ends) {
  check(machine.vectors, machine.vectors.rows, ends.inputs, "support vectors");
  check(machine.weights, ends.scores, machine.vectors.rows, "weights");
  check_numbers(machine.bias, ends.scores, "intercepts");
  for (const double number : {machine.gamma, machine.offset, machine.degree}) check_number(number);
}

void check_labels(const std::vector<std::string>& labels) {
  check_limit(labels.size(), kMaxModelClasses, "classes");
  if (labels.size() < 2) throw Error("it has fewer than two classes; train it on two or more");
  std::set<std::string_view> seen;
  for (const std::string& label : labels) {
    if (!seen.insert(label).second) throw Error("two of its classes have the label '{}'", label);
  }
}

}  // namespace

void validate(const Model& model) {
  check_labels(model.labels);
  check_limit(model.features.size(), kMaxModelFeatures, "features");
  if (model.features.empty()) throw Error("it has no features");

  Ends ends{model.features.size(), score_count(model)};
  for (const Layer& layer : model.layers) {
    check(layer.weights, layer.bias.size(), ends.inputs, "layers");
    std::ranges::for_each(layer.bias, check_number);
    ends.inputs = layer.bias.size();
  }
  std::visit([&](const auto& form) { check(form, ends); }, model.form);
}

}  // namespace offramp
