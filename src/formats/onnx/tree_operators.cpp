// ONNX-ML's tree ensembles: the classifier and regressor of opsets 1 to 4, and opset 5's one.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "formats/limits.h"
#include "formats/onnx/ensemble.h"
#include "formats/onnx/tensor.h"

namespace offramp::onnx {
namespace {

std::span<const double> operands_of(const Ensemble& ensemble, const Ensemble::Node& node) {
  return std::span(ensemble.operands).subspan(node.first, node.count);
}

bool holds(const Ensemble& ensemble, const Ensemble::Node& node, double x) {
  if (std::isnan(x)) return node.if_missing;
  const std::span<const double> operands = operands_of(ensemble, node);
  switch (node.mode) {
    case Mode::kAtMost:
      return x <= operands[0];
    case Mode::kBelow:
      return x < operands[0];
    case Mode::kAtLeast:
      return x >= operands[0];
    case Mode::kAbove:
      return x > operands[0];
    case Mode::kEqual:
      return x == operands[0];
    case Mode::kUnequal:
      return x != operands[0];
    default:
      return std::ranges::binary_search(operands, x);
  }
}

// Before opset 5, a set is a chain of nodes on one column, down their false branches, that all lead
// to the same two places. The chain is one split. Any other split is a chain of one.
struct Chain {
  size_t length = 0;
  size_t left = 0;
  size_t right = 0;
};

Chain chain_from(const Ensemble& ensemble, const Ensemble::Node& first) {
  Chain chain{.left = first.if_true};
  std::optional<size_t> other;
  const Ensemble::Node* node = &first;
  for (size_t length = 1; length <= kMaxTestCuts; ++length) {
    if (node->mode == Mode::kLeaf || node->column != first.column) break;
    if (node->if_true != chain.left) {
      if (other && node->if_true != *other) break;
      other = node->if_true;
    }
    if (!other || node->if_false == chain.left || node->if_false == *other) {
      chain = {length, chain.left, other.value_or(node->if_false)};
    }
    node = &ensemble.nodes[node->if_false];
  }
  return chain;
}

Split split_of(const Algebra& algebra, const Ensemble& ensemble, const Ensemble::Node& first,
               Value column) {
  const Chain chain = chain_from(ensemble, first);
  if (chain.length == 1 && first.mode == Mode::kAtMost &&
      std::isfinite(ensemble.operands[first.first])) {
    return {
        {column.id, {ensemble.operands[first.first]}, first.if_missing}, chain.left, chain.right};
  }
  std::vector<const Ensemble::Node*> links = {&first};
  while (links.size() < chain.length) links.push_back(&ensemble.nodes[links.back()->if_false]);
  std::vector<double> candidates;
  for (const Ensemble::Node* link : links) {
    for (const double x : operands_of(ensemble, *link)) {
      candidates.insert(candidates.end(), {just_below(x), x});
    }
  }
  algebra.spend(candidates.size() * links.size());
  const auto goes_left = [&](double x) {
    for (const Ensemble::Node* link : links) {
      if (holds(ensemble, *link, x)) return link->if_true == chain.left;
    }
    return links.back()->if_false == chain.left;
  };
  return {test_of(column.id, std::move(candidates), goes_left), chain.left, chain.right};
}

// What the splits compare: the input, as floats where the library rounds to them.
Values columns_of(const Call& call, const Ensemble& ensemble) {
  Algebra& algebra = call.algebra;
  const Tensor& input = call.input(0);
  const bool rounds = ensemble.float_operands && (algebra.from_sklearn || is_integer(input.type));
  const auto column = [&](Value x) {
    call.require(!x.known(), "is not supported on a constant column");
    return rounds ? cast(algebra, x, input.type, Type::kFloat) : x;
  };
  return call.map(input, column).values;
}

// Gives a tree's leaves their values, for just the run of targets that any of them adds to.
void fill_leaves(const Ensemble& ensemble, const std::vector<size_t>& leaves, Tree& tree) {
  const auto weights_of = [&](size_t leaf) {
    return std::span(ensemble.weights)
        .subspan(ensemble.nodes[leaf].first, ensemble.nodes[leaf].count);
  };
  uint32_t first = UINT32_MAX;
  uint32_t last = 0;
  for (const size_t leaf : leaves) {
    for (const Ensemble::Weight& weight : weights_of(leaf)) {
      first = std::min(first, weight.target);
      last = std::max(last, weight.target);
    }
  }
  tree.first_score = std::min(first, last);
  tree.width = last - tree.first_score + 1;
  check_limit(leaves.size() * tree.width, kMaxModelNumbers, "leaf values");
  tree.values.resize(leaves.size() * tree.width);
  for (size_t i = 0; i < leaves.size(); ++i) {
    for (const Ensemble::Weight& weight : weights_of(leaves[i])) {
      tree.values[i * tree.width + weight.target - tree.first_score] += weight.value;
    }
  }
}

// For each target, its base value plus `factor` times the sum of the trees.
Values sums(const Call& call, const Ensemble& ensemble, const std::vector<double>& bases,
            double factor = 1) {
  Algebra& algebra = call.algebra;
  const Values columns = columns_of(call, ensemble);
  std::vector<Expression> totals;
  totals.reserve(bases.size());
  for (const double base : bases) totals.push_back({Op::kSum, {{base}}, {1}});

  for (const uint32_t root : ensemble.roots) {
    std::vector<size_t> leaves;
    const auto describe = [&](size_t place, Tree&) -> std::optional<Split> {
      const Ensemble::Node& node = ensemble.nodes[place];
      algebra.spend(node.count);
      if (node.mode != Mode::kLeaf) return split_of(algebra, ensemble, node, columns[node.column]);
      leaves.push_back(place);
      return {};
    };
    Tree tree = algebra.trees.grow(root, ensemble.nodes.size(), describe);
    fill_leaves(ensemble, leaves, tree);
    const uint32_t index = algebra.trees.forest().trees.size();
    for (uint32_t slot = 0; slot < tree.width; ++slot) {
      Expression& total = totals[tree.first_score + slot];
      total.args.push_back(algebra.add({.op = Op::kLeaf, .index = index, .slot = slot}));
      total.weights.push_back(factor);
    }
    algebra.trees.add(std::move(tree));
  }
  Values results;
  for (Expression& total : totals) results.push_back(algebra.add(std::move(total)));
  return results;
}

std::vector<double> base_values(const Call& call, size_t targets) {
  std::vector<double> bases = reals(call.operation, "base_values").numbers;
  call.require(bases.size() <= 1 || bases.size() == targets, "has base_values that do not fit");
  bases.resize(targets);
  return bases;
}

// A two-class forest stores only the second class's share of each tree's vote. This adds the first
// class's, so that the two are treated alike and a tie stays a tie.
void add_first_class(Ensemble& ensemble) {
  const double vote = 1.0 / ensemble.roots.size();
  std::vector<Ensemble::Weight> weights;
  for (Ensemble::Node& node : ensemble.nodes) {
    if (node.mode != Mode::kLeaf) continue;
    double share = 0;
    for (size_t i = 0; i < node.count; ++i) share += ensemble.weights[node.first + i].value;
    node.first = weights.size();
    node.count = 2;
    weights.insert(weights.end(), {{0, vote - share}, {1, share}});
  }
  ensemble.weights = std::move(weights);
}

Tensors classifier(const Call& call) {
  Algebra& algebra = call.algebra;
  const size_t classes = class_labels(call).values.size();
  Ensemble ensemble = numbered_nodes(call, "class", classes);
  const std::vector<Ensemble::Weight>& weights = ensemble.weights;
  call.require(!weights.empty(), "has no leaves");
  const uint32_t target = weights[0].target;
  const bool one_column = classes == 2 && std::ranges::all_of(weights, [&](const auto& weight) {
                            return weight.target == target;
                          });
  // The one column of a boosted model is a margin, and that of a forest is a probability.
  const bool is_margin =
      call.operation.text("post_transform", "NONE") != "NONE" ||
      !reals(call.operation, "base_values").numbers.empty() ||
      std::ranges::any_of(weights, [](const auto& weight) { return weight.value < 0; });
  if (one_column && !is_margin) add_first_class(ensemble);

  std::vector<double> bases = base_values(call, classes);
  if (one_column && reals(call.operation, "base_values").numbers.size() == 1) bases[1] = bases[0];
  Values scores = sums(call, ensemble, bases);
  if (one_column && is_margin) scores = {algebra.sum({scores[target]}, {-1}), scores[target]};
  return classifier_outputs(call, algebra.apply(Op::kArgMax, scores), scores);
}

size_t target_count(const Call& call) {
  return count_up_to(call.operation.number("n_targets", 1), kMaxModelFeatures, "targets");
}

double aggregate_factor(const Call& call, const Ensemble& ensemble, std::string_view aggregate) {
  call.require(aggregate == "SUM" || aggregate == "AVERAGE",
               fmt::format("is not supported with aggregate_function {}", aggregate));
  return aggregate == "SUM" ? 1 : 1.0 / ensemble.roots.size();
}

Tensors regressor(const Call& call) {
  const Operation& operation = call.operation;
  const Ensemble ensemble = numbered_nodes(call, "target", target_count(call));
  const double factor =
      aggregate_factor(call, ensemble, operation.text("aggregate_function", "SUM"));
  const Values scores = sums(call, ensemble, base_values(call, target_count(call)), factor);
  return {
      post_transform(call, operation.text("post_transform", "NONE"), row_of(Type::kFloat, scores))};
}

Tensors tree_ensemble(const Call& call) {
  constexpr std::array kAggregates = {"AVERAGE", "SUM", "MIN", "MAX"};
  constexpr std::array kTransforms = {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"};
  const auto named = [&](const auto& names, std::string_view attribute, double if_absent) {
    return names[index_below(call.operation.number(attribute, if_absent), names.size(), attribute)];
  };
  const Ensemble ensemble = listed_nodes(call, target_count(call));
  const double factor =
      aggregate_factor(call, ensemble, named(kAggregates, "aggregate_function", 1));
  const Values scores = sums(call, ensemble, std::vector<double>(target_count(call)), factor);
  return {post_transform(call, named(kTransforms, "post_transform", 0),
                         row_of(call.input(0).type, scores))};
}

constexpr auto kOperators = std::to_array<Operator>({
    {"TreeEnsemble", tree_ensemble},
    {"TreeEnsembleClassifier", classifier},
    {"TreeEnsembleRegressor", regressor},
});

}  // namespace

std::span<const Operator> tree_operators() { return kOperators; }

}  // namespace offramp::onnx
