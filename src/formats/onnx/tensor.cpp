#include "formats/onnx/tensor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/limits.h"

namespace offramp::onnx {
namespace {

constexpr size_t kMaxRank = 8;

// Steps an index to the next element in row-major order.
void advance(Shape& index, const Shape& shape) {
  for (size_t axis = shape.size(); axis > 0; --axis) {
    if (++index[axis - 1] < shape[axis - 1]) return;
    index[axis - 1] = 0;
  }
}

size_t offset_in(const Shape& shape, const Shape& index) {
  size_t offset = 0;
  const size_t skipped = index.size() - shape.size();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    offset = offset * shape[axis] + (shape[axis] == 1 ? 0 : index[skipped + axis]);
  }
  return offset;
}

}  // namespace

Value Tensor::at(const Shape& index) const { return values[offset_in(shape, index)]; }

size_t element_count(const Shape& shape) {
  check_limit(shape.size(), kMaxRank, "axes in a tensor");
  size_t count = 1;
  size_t if_none_empty = 1;
  for (const size_t size : shape) {
    check_limit(size, kMaxModelNumbers, "values in a tensor");
    check_limit(if_none_empty *= std::max<size_t>(size, 1), kMaxModelNumbers, "values in a tensor");
    count *= size;
  }
  return count;
}

Tensor row_of(Type type, Values values) {
  Shape shape = {1, values.size()};
  return {type, std::move(shape), std::move(values)};
}

Tensor constant(Algebra& algebra, const Data& data) {
  Tensor tensor{data.type};
  for (const double size : data.shape) {
    tensor.shape.push_back(count_up_to(size, kMaxModelNumbers, "values in a tensor"));
  }
  if (element_count(tensor.shape) != data.numbers.size() + data.texts.size()) {
    throw Error("it is damaged: a tensor's values do not fill its shape");
  }
  algebra.hold(element_count(tensor.shape));
  for (const double number : data.numbers) tensor.values.push_back({number});
  for (const std::string_view text : data.texts)
    tensor.values.push_back({algebra.number_for(text)});
  return tensor;
}

void Call::require(bool holds, std::string_view otherwise) const {
  if (!holds) throw Error("its ONNX operator {} {}", operation.name, otherwise);
}

const Tensor& Call::input(size_t index) const {
  require(has_input(index), "lacks an input");
  return *inputs[index];
}

std::vector<double> Call::known(size_t index) const {
  std::vector<double> numbers;
  algebra.spend(input(index).values.size());
  for (const Value value : input(index).values) {
    require(value.known(), "is supported only with a constant argument");
    numbers.push_back(value.number);
  }
  return numbers;
}

std::vector<double> Call::list(std::string_view attribute, size_t index) const {
  return has_input(index) ? known(index) : operation.numbers(attribute);
}

size_t Call::wrap(double place, size_t size) const {
  require(place >= -static_cast<double>(size) && place < size, "has an axis or index out of range");
  return place < 0 ? std::floor(place) + size : place;
}

Tensor Call::build(Type type, Shape shape,
                   const std::function<Value(const Shape&)>& element) const {
  const size_t count = element_count(shape);
  algebra.hold(count);
  Values values(count);
  Shape index(shape.size());
  for (Value& value : values) {
    value = element(index);
    advance(index, shape);
  }
  return {type, std::move(shape), std::move(values)};
}

Tensor Call::zip(Type type, const std::vector<const Tensor*>& tensors,
                 const std::function<Value(Values)>& function) const {
  Shape shape;
  for (const Tensor* tensor : tensors) {
    require(tensor != nullptr, "lacks an input");
    const size_t rank = tensor->shape.size();
    if (rank > shape.size()) shape.insert(shape.begin(), rank - shape.size(), 1);
    for (size_t axis = 0; axis < rank; ++axis) {
      size_t& size = shape[shape.size() - rank + axis];
      if (size == 1) size = tensor->shape[axis];
      require(tensor->shape[axis] == 1 || tensor->shape[axis] == size, "has unequal shapes");
    }
  }
  return build(type, shape, [&](const Shape& index) {
    Values args;
    args.reserve(tensors.size());
    for (const Tensor* tensor : tensors) args.push_back(tensor->at(index));
    return function(std::move(args));
  });
}

Tensor Call::map(const Tensor& tensor, const std::function<Value(Value)>& function) const {
  return build(tensor.type, tensor.shape,
               [&](const Shape& index) { return function(tensor.at(index)); });
}

Tensor Call::reduce(const Tensor& tensor, const std::vector<double>& axes, bool keep_axes,
                    const std::function<Value(Values)>& function) const {
  require(!tensor.values.empty(), "is given an empty tensor");
  std::vector<bool> reduced(tensor.shape.size(), axes.empty());
  for (const double axis : axes) reduced[wrap(axis, reduced.size())] = true;
  Shape kept;
  Shape dropped;
  for (size_t axis = 0; axis < reduced.size(); ++axis) {
    kept.push_back(reduced[axis] ? 1 : tensor.shape[axis]);
    if (!reduced[axis]) dropped.push_back(tensor.shape[axis]);
  }

  algebra.hold(tensor.values.size() + 2 * element_count(kept));
  std::vector<Values> groups(element_count(kept));
  Shape index(kept.size());
  for (const Value value : tensor.values) {
    groups[offset_in(kept, index)].push_back(value);
    advance(index, tensor.shape);
  }
  Tensor result{tensor.type, keep_axes ? kept : dropped};
  for (Values& group : groups) result.values.push_back(function(std::move(group)));
  return result;
}

Value cast(Algebra& algebra, Value value, Type from, Type to) {
  if (from == to || to == Type::kDouble) return value;
  if (to == Type::kFloat) return from == Type::kBool ? value : algebra.sum({value}, {1}, true);
  if (to == Type::kBool) {
    return algebra.apply(Op::kEqual, {algebra.apply(Op::kEqual, {value, {0}}), {0}});
  }
  return from == Type::kFloat || from == Type::kDouble ? algebra.apply(Op::kTrunc, {value}) : value;
}

uint32_t add_table(Algebra& algebra, LookupTable table) {
  algebra.hold(3 * table.entries.size());
  algebra.tables.push_back(std::move(table));
  return algebra.tables.size() - 1;
}

Value look_up(Algebra& algebra, uint32_t table, Value key) {
  return algebra.apply({.op = Op::kLookup, .args = {key}, .index = table});
}

Tensor softmax(const Call& call, const Tensor& scores) {
  Algebra& algebra = call.algebra;
  const Tensor powers = call.map(scores, [&](Value x) { return algebra.apply(Op::kExp, {x}); });
  const Tensor totals =
      call.reduce(powers, {-1}, true, [&](Values row) { return algebra.sum(std::move(row)); });
  return call.zip(scores.type, {&powers, &totals},
                  [&](Values args) { return algebra.apply(Op::kDiv, std::move(args)); });
}

Tensor post_transform(const Call& call, std::string_view name, Tensor scores) {
  if (name == "NONE") return scores;
  call.algebra.has_link = true;
  if (name == "SOFTMAX") return softmax(call, scores);
  const Op op = name == "LOGISTIC" ? Op::kSigmoid : Op::kOpaque;
  return call.map(scores, [&](Value x) { return call.algebra.add({.op = op, .args = {x}}); });
}

Tensor class_labels(const Call& call) {
  for (const auto* name : {"classlabels_strings", "classlabels_int64s", "classlabels_ints"}) {
    Tensor labels = constant(
        call.algebra, call.operation.has(name) ? call.operation.data(name) : Data{.shape = {0}});
    check_limit(labels.values.size(), kMaxModelClasses, "classes");
    if (labels.values.size() > 1) return labels;
  }
  throw Error("it has fewer than two classes; train it on two or more");
}

Tensors classifier_outputs(const Call& call, Value winner, Values scores) {
  const Tensor labels = class_labels(call);
  LookupTable table;
  for (const Value label : labels.values) table.entries.emplace(table.entries.size(), label.number);
  const Value label = look_up(call.algebra, add_table(call.algebra, std::move(table)), winner);
  return {{labels.type, {1}, {label}},
          post_transform(call, call.operation.text("post_transform", "NONE"),
                         row_of(Type::kFloat, std::move(scores)))};
}

}  // namespace offramp::onnx
