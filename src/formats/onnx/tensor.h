// Tensors of expressions, for a batch of one row, and what operators do with them.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "formats/onnx/algebra.h"
#include "formats/onnx/file.h"

namespace offramp::onnx {

using Shape = std::vector<size_t>;

struct Tensor {
  Type type = Type::kUndefined;
  Shape shape;
  Values values;  // Row-major.

  bool single() const { return type == Type::kFloat; }
  // The element at an index of a shape to which this tensor is broadcast.
  Value at(const Shape& index) const;
};
using Tensors = std::vector<Tensor>;

size_t element_count(const Shape& shape);

// A tensor of shape [1, n].
Tensor row_of(Type type, Values values);

Tensor constant(Algebra& algebra, const Data& data);

// One run of an operator.
struct Call {
  Algebra& algebra;
  const Operation& operation;
  std::vector<const Tensor*> inputs;  // Null where an optional one is left out.

  bool has_input(size_t index) const { return index < inputs.size() && inputs[index]; }
  const Tensor& input(size_t index) const;
  // An input that must not depend on the row.
  std::vector<double> known(size_t index) const;
  // A list that old opsets give as an attribute, and new ones as an input.
  std::vector<double> list(std::string_view attribute, size_t index) const;
  // An axis or an index, which counts from the end if it is negative.
  size_t wrap(double place, size_t size) const;

  void require(bool holds, std::string_view otherwise) const;

  Tensor build(Type type, Shape shape, const std::function<Value(const Shape&)>& element) const;
  // Applies a function to the corresponding elements of tensors, broadcast as NumPy does.
  Tensor zip(Type type, const std::vector<const Tensor*>& tensors,
             const std::function<Value(Values)>& function) const;
  Tensor map(const Tensor& tensor, const std::function<Value(Value)>& function) const;
  // Applies a function to each group of elements that differ only along `axes`.
  Tensor reduce(const Tensor& tensor, const std::vector<double>& axes, bool keep_axes,
                const std::function<Value(Values)>& function) const;
};

struct Operator {
  std::string_view name;
  Tensors (*run)(const Call& call);
};

// Each of these is one file of operators.
std::span<const Operator> arithmetic_operators();
std::span<const Operator> layout_operators();
std::span<const Operator> preprocessing_operators();
std::span<const Operator> linear_operators();
std::span<const Operator> neighbour_operators();
std::span<const Operator> tree_operators();

// What these files share.
Value cast(Algebra& algebra, Value value, Type from, Type to);
Value look_up(Algebra& algebra, uint32_t table, Value key);
uint32_t add_table(Algebra& algebra, LookupTable table);
Tensor softmax(const Call& call, const Tensor& scores);
// The labels of a classifier.
Tensor class_labels(const Call& call);
// A classifier's outputs: the label of class `winner`, and its scores after `post_transform`.
Tensors classifier_outputs(const Call& call, Value winner, Values scores);
Tensor post_transform(const Call& call, std::string_view name, Tensor scores);

}  // namespace offramp::onnx
