// The operators of k-nearest neighbours: distances to every stored point, and the least of them.

#include <array>
#include <string>
#include <utility>

#include "formats/limits.h"
#include "formats/onnx/combination.h"
#include "formats/onnx/tensor.h"

namespace offramp::onnx {
namespace {

// From the first input to each row of the second, before the root is taken.
Values distances(const Call& call, double power) {
  Algebra& algebra = call.algebra;
  const Values& row = call.input(0).values;
  const Shape& shape = call.input(1).shape;
  call.require(shape.size() == 2 && shape[1] == row.size(), "has unequal shapes");
  const uint32_t index = algebra.neighbourhoods.size();
  algebra.hold(call.input(1).values.size());
  algebra.neighbourhoods.push_back(
      {row, {.points = {shape[0], shape[1], call.known(1)}, .power = power}});
  Values results;
  for (uint32_t point = 0; point < shape[0]; ++point) {
    results.push_back(algebra.add({.op = Op::kDistance, .index = index, .slot = point}));
  }
  return results;
}

// The power of the Minkowski distance that the body of a loop over points computes.
double power_of(const Call& call, const Graph& body) {
  std::string steps;
  double power = 1;
  for (const Operation& operation : body.operations) {
    if (operation.name != "Identity") steps.append(operation.name).append(" ");
    if (operation.name == "Pow" && operation.inputs.size() == 2 &&
        body.constants.contains(operation.inputs[1])) {
      const Data exponent = parse_tensor(body.constants.at(operation.inputs[1]));
      power = exponent.numbers.size() == 1 ? exponent.numbers[0] : 0;
    } else if (operation.name == "Pow") {
      power = 0;
    }
  }
  if (steps == "Sub ReduceSumSquare ") return 2;
  call.require(power > 0 && (steps == "Sub Abs ReduceSum " || steps == "Sub Abs Pow ReduceSum "),
               "is supported only for Euclidean, Manhattan and Minkowski distances");
  return power;
}

Tensors scan(const Call& call) {
  call.require(call.inputs.size() == 2, "is supported only for distances to points");
  Values results = distances(call, power_of(call, parse_graph(call.operation.data("body").graph)));
  Shape shape = {results.size(), 1};
  return {call.input(0), {call.input(0).type, std::move(shape), std::move(results)}};
}

Tensors cdist(const Call& call) {
  const std::string_view metric = call.operation.text("metric", "sqeuclidean");
  const Tensor squares = row_of(call.input(0).type, distances(call, 2));
  if (metric == "sqeuclidean") return {squares};
  call.require(metric == "euclidean", fmt::format("is not supported with metric {}", metric));
  return {call.map(squares, [&](Value x) { return call.algebra.apply(Op::kSqrt, {x}); })};
}

// Requires that the values rank the points of the one neighbourhood, nearest first.
void check_ranking(const Call& call, const Values& values, bool largest_first) {
  constexpr std::string_view kOnly = "is supported only for nearest neighbours";
  const Algebra& algebra = call.algebra;
  call.require(!values.empty() && algebra.neighbourhoods.size() == 1, kOnly);
  call.require(values.size() == algebra.neighbourhoods[0].form.points.rows, kOnly);
  const Combinations ranks = same_order(algebra, expand(algebra, values));
  for (size_t point = 0; point < ranks.size(); ++point) {
    call.require(ranks[point].weights.size() == 1 && ranks[point].bias == 0, kOnly);
    const auto [atom, weight] = *ranks[point].weights.begin();
    call.require(algebra[atom].op == Op::kDistance && algebra[atom].slot == point, kOnly);
    call.require(weight == (largest_first ? -1 : 1), kOnly);
  }
}

Tensors top_k(const Call& call) {
  Algebra& algebra = call.algebra;
  const Tensor& input = call.input(0);
  check_ranking(call, input.values, call.operation.number("largest", 1) != 0);
  const std::vector<double> k = call.list("k", 1);
  call.require(k.size() == 1 && k[0] > 0 && input.shape == Shape{1, input.values.size()},
               "has a shape that does not fit");
  Neighbours& form = algebra.neighbourhoods[0].form;
  form.k = count_up_to(k[0], input.values.size(), "neighbours");

  const bool rooted = algebra[base_of(algebra, input.values[0])].op != Op::kDistance;
  const Op distance = rooted || form.power == 1 ? Op::kNearestDistance : Op::kOpaque;
  Values nearest;
  Values points;
  for (uint32_t rank = 0; rank < form.k; ++rank) {
    nearest.push_back(algebra.add({.op = distance, .slot = rank}));
    points.push_back(algebra.add({.op = Op::kNearest, .slot = rank}));
  }
  return {row_of(input.type, nearest), row_of(Type::kInt64, points)};
}

constexpr auto kOperators = std::to_array<Operator>({
    {"CDist", cdist},
    {"Scan", scan},
    {"TopK", top_k},
});

}  // namespace

std::span<const Operator> neighbour_operators() { return kOperators; }

}  // namespace offramp::onnx
