// Operators that compute: element by element, along axes, and by matrices.

#include <algorithm>
#include <array>
#include <utility>

#include "formats/onnx/tensor.h"

namespace offramp::onnx {
namespace {

Value multiply(Algebra& algebra, Value a, Value b, bool single) {
  if (a.known()) std::swap(a, b);
  // skl2onnx makes a column of constants by multiplying a feature by zero.
  if (algebra.from_sklearn && b.is(0)) return b;
  return b.known() ? algebra.sum({a}, {b.number}, single) : algebra.apply(Op::kMul, {a, b}, single);
}

// A function of the first `count` inputs, element by element.
Tensor combine(const Call& call, size_t count, const std::function<Value(Values)>& function) {
  call.require(count > 0 && call.inputs.size() == count, "has the wrong number of inputs");
  const Type type = call.input(count - 1).type;
  call.require(type != Type::kString, "is not supported on strings");
  return call.zip(type, call.inputs, function);
}

template <Op kOp, size_t kCount = 1>
Tensors elementwise(const Call& call) {
  const Type type = call.input(kOp == Op::kWhere ? 1 : 0).type;
  Tensor result = combine(call, kCount, [&](Values args) {
    const Value exact = call.algebra.apply(kOp, std::move(args), type == Type::kFloat);
    return is_integer(type) && kOp == Op::kDiv ? call.algebra.apply(Op::kTrunc, {exact}) : exact;
  });
  result.type = type;
  return {result};
}

template <Op kOp, size_t kCount = 2, bool kSwapped = false>
Tensors question(const Call& call) {
  Tensor result = combine(call, kCount, [&](Values args) {
    if (kSwapped) std::swap(args.front(), args.back());
    return call.algebra.apply(kOp, std::move(args));
  });
  result.type = Type::kBool;
  return {result};
}

Tensors weighted(const Call& call, const std::vector<double>& weights) {
  return {combine(call, weights.size(), [&](Values args) {
    return call.algebra.sum(std::move(args), weights, call.input(0).single());
  })};
}

Tensors sum(const Call& call) { return weighted(call, std::vector<double>(call.inputs.size(), 1)); }
Tensors sub(const Call& call) { return weighted(call, {1, -1}); }
Tensors neg(const Call& call) { return weighted(call, {-1}); }
Tensors mean(const Call& call) {
  return weighted(call, std::vector(call.inputs.size(), 1.0 / call.inputs.size()));
}

Tensors mul(const Call& call) {
  return {combine(call, 2, [&](const Values& args) {
    return multiply(call.algebra, args[0], args[1], call.input(0).single());
  })};
}

Value fold(Algebra& algebra, Op op, const Values& args) {
  Value result = args.front();
  for (const Value arg : std::span(args).subspan(1)) result = algebra.apply(op, {result, arg});
  return result;
}

template <Op kOp>
Tensors extreme(const Call& call) {
  return {combine(call, call.inputs.size(),
                  [&](const Values& args) { return fold(call.algebra, kOp, args); })};
}

// A function of the first input and a constant.
template <Op kOp, int kConstant, bool kConstantFirst = false>
Tensors against(const Call& call) {
  return {call.map(call.input(0), [&](Value x) {
    const Values args = kConstantFirst ? Values{{kConstant}, x} : Values{x, {kConstant}};
    return call.algebra.apply(kOp, args, call.input(0).single());
  })};
}

Tensors clip(const Call& call) {
  const std::vector<double> low = call.list("min", 1);
  const std::vector<double> high = call.list("max", 2);
  return {call.map(call.input(0), [&](Value x) {
    if (!low.empty()) x = call.algebra.apply(Op::kMax, {x, {low[0]}});
    return high.empty() ? x : call.algebra.apply(Op::kMin, {x, {high[0]}});
  })};
}

Tensors cast_to(const Call& call) {
  const Tensor& input = call.input(0);
  const auto type = static_cast<Type>(call.wrap(call.operation.number("to", 0), 256));
  const bool numeric =
      is_integer(type) || type == Type::kFloat || type == Type::kDouble || type == Type::kBool;
  call.require(type == input.type || (numeric && input.type != Type::kString),
               "is supported only between float, double, integers and bool");
  Tensor result = call.map(input, [&](Value x) { return cast(call.algebra, x, input.type, type); });
  result.type = type;
  return {result};
}

Tensors softmax_of(const Call& call) {
  const size_t rank = call.input(0).shape.size();
  call.require(call.wrap(call.operation.number("axis", -1), rank) == rank - 1,
               "is supported only along the last axis");
  Tensor result = softmax(call, call.input(0));
  if (call.operation.name == "Softmax") return {result};
  return {call.map(result, [&](Value x) { return call.algebra.apply(Op::kLog, {x}); })};
}

Tensors reduction(const Call& call, const std::function<Value(Values)>& function) {
  const std::vector<double> axes = call.list("axes", 1);
  call.require(!axes.empty() || call.operation.number("noop_with_empty_axes", 0) == 0,
               "is not supported with noop_with_empty_axes");
  return {call.reduce(call.input(0), axes, call.operation.number("keepdims", 1) != 0, function)};
}

Tensors reduce_sum(const Call& call) {
  return reduction(call, [&](Values group) { return call.algebra.sum(std::move(group)); });
}

Tensors reduce_mean(const Call& call) {
  return reduction(call, [&](const Values& group) {
    return call.algebra.sum(group, std::vector(group.size(), 1.0 / group.size()));
  });
}

Tensors reduce_max(const Call& call) {
  return reduction(call, [&](const Values& group) { return fold(call.algebra, Op::kMax, group); });
}

Tensors reduce_sum_square(const Call& call) {
  return reduction(call, [&](Values group) {
    for (Value& x : group) x = call.algebra.apply(Op::kMul, {x, x});
    return call.algebra.sum(std::move(group));
  });
}

Tensors reduce_log_sum_exp(const Call& call) {
  return reduction(call, [&](Values group) {
    for (Value& x : group) x = call.algebra.apply(Op::kExp, {x});
    return call.algebra.apply(Op::kLog, {call.algebra.sum(std::move(group))});
  });
}

template <int kSign>
Tensors arg_extreme(const Call& call) {
  const Operation& operation = call.operation;
  const bool last = operation.number("select_last_index", 0) != 0;
  const auto winner = [&](Values group) {
    const double highest_index = group.size() - 1;
    if (last) std::ranges::reverse(group);
    for (Value& x : group) x = call.algebra.sum({x}, {kSign});
    const Value index = call.algebra.apply(Op::kArgMax, std::move(group));
    return last ? call.algebra.sum({{highest_index}, index}, {1, -1}) : index;
  };
  Tensor result = call.reduce(call.input(0), {operation.number("axis", 0)},
                              operation.number("keepdims", 1) != 0, winner);
  result.type = Type::kInt64;
  return {result};
}

// MatMul is Gemm without its attributes and its third input.
Tensors matrix_product(const Call& call) {
  Tensor a = call.input(0);
  Tensor b = call.input(1);
  call.algebra.spend(a.values.size() + b.values.size());
  const bool b_is_vector = b.shape.size() == 1;
  if (b_is_vector) b.shape.push_back(1);
  call.require(a.shape.size() == 2 && b.shape.size() == 2, "is supported only on matrices");
  const bool turn_a = call.operation.number("transA", 0) != 0;
  const bool turn_b = call.operation.number("transB", 0) != 0;
  const size_t inner = a.shape[!turn_a];
  call.require(inner == b.shape[turn_b], "has unequal shapes");

  const double alpha = call.operation.number("alpha", 1);
  Tensor product = call.build(a.type, {a.shape[turn_a], b.shape[!turn_b]}, [&](const Shape& at) {
    Values args(inner);
    std::vector<double> weights(inner);
    for (size_t i = 0; i < inner; ++i) {
      Value x = a.values[turn_a ? i * a.shape[1] + at[0] : at[0] * inner + i];
      Value y = b.values[turn_b ? at[1] * inner + i : i * b.shape[1] + at[1]];
      if (x.known()) std::swap(x, y);
      args[i] = y.known() ? x : call.algebra.apply(Op::kMul, {x, y});
      weights[i] = y.known() ? alpha * y.number : alpha;
    }
    return call.algebra.sum(std::move(args), std::move(weights), a.single());
  });
  if (b_is_vector) product.shape.pop_back();
  if (!call.has_input(2)) return {product};
  const double beta = call.operation.number("beta", 1);
  return {call.zip(a.type, {&product, &call.input(2)}, [&](Values args) {
    return call.algebra.sum(std::move(args), {1, beta}, a.single());
  })};
}

constexpr auto kOperators = std::to_array<Operator>({
    {"Abs", elementwise<Op::kAbs>},
    {"Add", sum},
    {"And", extreme<Op::kMin>},
    {"ArgMax", arg_extreme<1>},
    {"ArgMin", arg_extreme<-1>},
    {"Cast", cast_to},
    {"Clip", clip},
    {"Div", elementwise<Op::kDiv, 2>},
    {"Equal", question<Op::kEqual>},
    {"Exp", elementwise<Op::kExp>},
    {"Gemm", matrix_product},
    {"Greater", question<Op::kLess, 2, true>},
    {"GreaterOrEqual", question<Op::kLessOrEqual, 2, true>},
    {"IsNaN", question<Op::kIsNan, 1>},
    {"Less", question<Op::kLess>},
    {"LessOrEqual", question<Op::kLessOrEqual>},
    {"Log", elementwise<Op::kLog>},
    {"LogSoftmax", softmax_of},
    {"MatMul", matrix_product},
    {"Max", extreme<Op::kMax>},
    {"Mean", mean},
    {"Min", extreme<Op::kMin>},
    {"Mul", mul},
    {"Neg", neg},
    {"Not", against<Op::kEqual, 0>},
    {"Or", extreme<Op::kMax>},
    {"Pow", elementwise<Op::kPow, 2>},
    {"Reciprocal", against<Op::kDiv, 1, true>},
    {"ReduceLogSumExp", reduce_log_sum_exp},
    {"ReduceMax", reduce_max},
    {"ReduceMean", reduce_mean},
    {"ReduceSum", reduce_sum},
    {"ReduceSumSquare", reduce_sum_square},
    {"Relu", against<Op::kMax, 0>},
    {"Sigmoid", elementwise<Op::kSigmoid>},
    {"Sign", elementwise<Op::kSign>},
    {"Softmax", softmax_of},
    {"Sqrt", elementwise<Op::kSqrt>},
    {"Sub", sub},
    {"Sum", sum},
    {"Tanh", elementwise<Op::kTanh>},
    {"Where", elementwise<Op::kWhere, 3>},
});

}  // namespace

std::span<const Operator> arithmetic_operators() { return kOperators; }

}  // namespace offramp::onnx
