// Operators that only make, move or pick elements.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "formats/limits.h"
#include "formats/onnx/tensor.h"

namespace offramp::onnx {
namespace {

size_t size_from(double number) { return count_up_to(number, kMaxModelNumbers, "values"); }

Shape shape_from(const std::vector<double>& numbers) {
  Shape shape(numbers.size());
  std::ranges::transform(numbers, shape.begin(), size_from);
  return shape;
}

Tensors reshaped(const Call& call, Shape shape) {
  const Tensor& input = call.input(0);
  call.require(element_count(shape) == input.values.size(), "has a shape that does not fit");
  call.algebra.hold(input.values.size());
  return {{input.type, std::move(shape), input.values}};
}

Tensors identity(const Call& call) { return reshaped(call, call.input(0).shape); }

Tensors reshape(const Call& call) {
  const Tensor& input = call.input(0);
  const std::vector<double> sizes = call.list("shape", 1);
  Shape shape;
  for (const double size : sizes) {
    const size_t axis = shape.size();
    const bool copied = size == 0 && axis < input.shape.size();
    shape.push_back(copied ? input.shape[axis] : size_from(std::abs(size)));
  }
  if (const auto open = std::ranges::find(sizes, -1); open != sizes.end()) {
    shape[open - sizes.begin()] = input.values.size() / std::max<size_t>(element_count(shape), 1);
  }
  return reshaped(call, shape);
}

Tensors flatten(const Call& call) {
  const Shape& shape = call.input(0).shape;
  const double axis = call.operation.number("axis", 1);
  const auto middle = shape.begin() + call.wrap(axis, shape.size() + (axis >= 0));
  return reshaped(call,
                  {element_count({shape.begin(), middle}), element_count({middle, shape.end()})});
}

Tensors squeeze(const Call& call) {
  const Shape& shape = call.input(0).shape;
  std::vector<double> axes = call.list("axes", 1);
  for (double& axis : axes) axis = call.wrap(axis, shape.size());
  Shape rest;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (axes.empty() ? shape[axis] != 1 : std::ranges::count(axes, axis) == 0) {
      rest.push_back(shape[axis]);
    }
  }
  return reshaped(call, rest);
}

Tensors unsqueeze(const Call& call) {
  Shape shape = call.input(0).shape;
  std::vector<double> axes = call.list("axes", 1);
  for (double& axis : axes) axis = call.wrap(axis, shape.size() + axes.size());
  std::ranges::sort(axes);
  for (const double axis : axes) shape.insert(shape.begin() + call.wrap(axis, shape.size() + 1), 1);
  return reshaped(call, shape);
}

Tensors transpose(const Call& call) {
  const Tensor& input = call.input(0);
  Shape axes(input.shape.size());
  std::iota(axes.rbegin(), axes.rend(), 0);
  const Shape order =
      call.operation.has("perm") ? shape_from(call.operation.numbers("perm")) : axes;
  call.require(std::ranges::is_permutation(order, axes), "has an axis out of range");
  Shape shape;
  for (const size_t axis : order) shape.push_back(input.shape[axis]);
  Shape from(shape.size());
  return {call.build(input.type, shape, [&](const Shape& index) {
    for (size_t i = 0; i < order.size(); ++i) from[order[i]] = index[i];
    return input.at(from);
  })};
}

Tensors concat(const Call& call) {
  Shape shape = call.input(0).shape;
  const size_t axis = call.wrap(call.operation.number("axis", 1), shape.size());
  std::vector<size_t> starts = {0};
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    const Shape& part = call.input(i).shape;
    call.require(part.size() == shape.size(), "has unequal shapes");
    shape[axis] = part[axis];
    call.require(part == shape, "has unequal shapes");
    starts.push_back(starts.back() + part[axis]);
  }
  shape[axis] = starts.back();
  return {call.build(call.input(0).type, shape, [&](Shape index) {
    const size_t part = std::ranges::upper_bound(starts, index[axis]) - starts.begin() - 1;
    index[axis] -= starts[part];
    return call.input(part).at(index);
  })};
}

// The elements at some places along one axis. A place that depends on the row must pick from a
// list of constants, such as the labels.
Tensor pick(const Call& call, const Tensor& input, size_t axis, const Values& places) {
  Shape shape = input.shape;
  shape[axis] = places.size();
  std::optional<uint32_t> table;
  return call.build(input.type, shape, [&](Shape index) {
    const Value place = places[index[axis]];
    if (place.known()) {
      index[axis] = call.wrap(place.number, input.shape[axis]);
      return input.at(index);
    }
    if (!table) {
      call.require(input.values.size() == input.shape[axis], "is supported only on a list");
      LookupTable list{.otherwise = NAN, .if_missing = NAN};
      for (const double entry : call.known(0)) list.entries.emplace(list.entries.size(), entry);
      table = add_table(call.algebra, std::move(list));
    }
    return look_up(call.algebra, *table, place);
  });
}

Tensors gather(const Call& call) {
  const Tensor& places = call.input(1);
  const size_t axis = call.wrap(call.operation.number("axis", 0), call.input(0).shape.size());
  Tensor result = pick(call, call.input(0), axis, places.values);
  Shape& shape = result.shape;
  shape.insert(shape.erase(shape.begin() + axis), places.shape.begin(), places.shape.end());
  return {result};
}

Tensors gather_from_list(const Call& call) {
  const Shape& places = call.input(1).shape;
  call.require(call.input(0).shape.size() == 1 && !places.empty() && places.back() == 1,
               "is supported only on a list");
  Tensor result = pick(call, call.input(0), 0, call.input(1).values);
  result.shape.assign(places.begin(), places.end() - 1);
  return {result};
}

Tensors array_feature_extractor(const Call& call) {
  const Tensor& input = call.input(0);
  Tensor result = pick(call, input, call.wrap(-1, input.shape.size()), call.input(1).values);
  if (result.shape.size() == 1) result.shape.insert(result.shape.begin(), 1);
  return {result};
}

Tensors slice(const Call& call) {
  const std::vector<double> starts = call.list("starts", 1);
  const std::vector<double> ends = call.list("ends", 2);
  const std::vector<double> axes = call.list("axes", 3);
  const std::vector<double> steps = call.list("steps", 4);
  call.require(ends.size() == starts.size() && (axes.empty() || axes.size() == starts.size()),
               "has lists of unequal length");
  call.require(std::ranges::count(steps, 1) == std::ssize(steps), "is supported only with step 1");
  Tensor result = identity(call).front();
  for (size_t i = 0; i < starts.size(); ++i) {
    const size_t axis = call.wrap(axes.empty() ? i : axes[i], result.shape.size());
    const double size = result.shape[axis];
    const auto bound = [&](double x) {
      return size_from(std::clamp(x + size * (x < 0), 0.0, size));
    };
    Values places;
    for (size_t at = bound(starts[i]); at < bound(ends[i]); ++at) places.push_back({1.0 * at});
    call.algebra.spend(places.size());
    result = pick(call, result, axis, places);
  }
  return {result};
}

Tensors shape_of(const Call& call) {
  call.require(call.operation.attributes.empty(), "is not supported with start or end");
  const Shape& shape = call.input(0).shape;
  return {call.build(Type::kInt64, {shape.size()},
                     [&](const Shape& index) { return Value{1.0 * shape[index[0]]}; })};
}

Tensors constant_value(const Call& call) {
  call.require(call.operation.attributes.size() == 1, "has no value");
  const std::string_view name = call.operation.attributes.begin()->first;
  Data data = call.operation.data(name);
  if (name != "value" && !name.ends_with('s')) data.shape.clear();
  return {constant(call.algebra, data)};
}

Tensors constant_of_shape(const Call& call) {
  const Type type = call.operation.has("value") ? call.operation.data("value").type : Type::kFloat;
  const Value value{call.operation.number("value", 0)};
  return {call.build(type, shape_from(call.known(0)), [&](const Shape&) { return value; })};
}

Tensors expand_to(const Call& call) {
  const Tensor frame =
      call.build(Type::kFloat, shape_from(call.known(1)), [](const Shape&) { return Value(); });
  return {call.zip(call.input(0).type, {&call.input(0), &frame},
                   [](const Values& args) { return args[0]; })};
}

constexpr auto kOperators = std::to_array<Operator>({
    {"ArrayFeatureExtractor", array_feature_extractor},
    {"Concat", concat},
    {"Constant", constant_value},
    {"ConstantOfShape", constant_of_shape},
    {"Expand", expand_to},
    {"Flatten", flatten},
    {"Gather", gather},
    {"GatherND", gather_from_list},
    {"Identity", identity},
    {"Reshape", reshape},
    {"Shape", shape_of},
    {"Slice", slice},
    {"Squeeze", squeeze},
    {"Transpose", transpose},
    {"Unsqueeze", unsqueeze},
});

}  // namespace

std::span<const Operator> layout_operators() { return kOperators; }

}  // namespace offramp::onnx
