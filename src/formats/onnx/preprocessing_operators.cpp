// ONNX-ML's scalers, imputers and encoders.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "formats/limits.h"
#include "formats/onnx/tensor.h"

namespace offramp::onnx {
namespace {

// An attribute with a value for each column, or one for all.
Tensor per_column(const Call& call, std::string_view attribute) {
  call.require(call.operation.has(attribute), fmt::format("lacks its {}", attribute));
  return constant(call.algebra, call.operation.data(attribute));
}

// The attribute whose name starts so: "keys_" finds keys_strings, keys_int64s and the rest.
Data typed_attribute(const Call& call, std::string_view prefix) {
  const auto attribute = call.operation.attributes.lower_bound(prefix);
  call.require(attribute != call.operation.attributes.end() && attribute->first.starts_with(prefix),
               fmt::format("lacks its {}*", prefix));
  return call.operation.data(attribute->first);
}

// What a value equals for each of an encoder's keys. A text feature's value is the text's index
// among its categories, which the keys are added to.
std::vector<double> keys_for(const Call& call, Value value, const Data& keys) {
  call.algebra.spend(keys.numbers.size() + 8 * keys.texts.size());
  call.require((keys.type == Type::kString) == (call.input(0).type == Type::kString),
               "has keys of another type than its input");
  std::vector<double> numbers = keys.numbers;
  const Expression& expression = call.algebra[value];
  if (expression.op != Op::kInput) {
    for (const std::string_view text : keys.texts) numbers.push_back(call.algebra.number_for(text));
    return numbers;
  }
  std::vector<std::string>& categories = call.algebra.features[expression.index].categories;
  std::map<std::string, size_t> indices;
  for (const std::string& category : categories) indices.emplace(category, indices.size());
  call.algebra.hold(2 * (categories.size() + keys.texts.size()));
  for (const std::string_view text : keys.texts) {
    const auto [entry, fresh] = indices.emplace(text, categories.size());
    if (fresh) categories.emplace_back(text);
    numbers.push_back(entry->second);
  }
  return numbers;
}

Value matches(Algebra& algebra, Value value, double key) {
  return std::isnan(key) ? algebra.apply(Op::kIsNan, {value})
                         : algebra.apply(Op::kEqual, {value, {key}});
}

Tensors scaler(const Call& call) {
  Algebra& algebra = call.algebra;
  const Tensor& input = call.input(0);
  const Tensor offsets = per_column(call, "offset");
  const Tensor scales = per_column(call, "scale");
  const Type working = input.type == Type::kDouble ? Type::kDouble : Type::kFloat;
  return {call.zip(Type::kFloat, {&input, &offsets, &scales}, [&](const Values& args) {
    const Value x = cast(algebra, args[0], input.type, working);
    const Value centred = algebra.sum({x, args[1]}, {1, -1}, working == Type::kFloat);
    return algebra.sum({centred}, {args[2].number}, true);
  })};
}

Tensors imputer(const Call& call) {
  const Tensor& input = call.input(0);
  call.require(input.type != Type::kString, "is not supported on strings");
  const Tensor fills = constant(call.algebra, typed_attribute(call, "imputed_value_"));
  const double replaced =
      call.operation.number(fills.single() ? "replaced_value_float" : "replaced_value_int64", 0);
  return {call.zip(input.type, {&input, &fills}, [&](const Values& args) {
    const Value absent = matches(call.algebra, args[0], replaced);
    return call.algebra.apply(Op::kWhere, {absent, args[1], args[0]});
  })};
}

Tensors binarizer(const Call& call) {
  const Value threshold{call.operation.number("threshold", 0)};
  return {call.map(call.input(0),
                   [&](Value x) { return call.algebra.apply(Op::kLess, {threshold, x}); })};
}

Tensors normalizer(const Call& call) {
  Algebra& algebra = call.algebra;
  const std::string_view norm = call.operation.text("norm", "MAX");
  call.require(norm == "L1" || norm == "L2", fmt::format("is not supported with norm {}", norm));
  const Tensor lengths = call.reduce(call.input(0), {-1}, true, [&](Values row) {
    for (Value& x : row) {
      x = norm == "L1" ? algebra.apply(Op::kAbs, {x}) : algebra.apply(Op::kMul, {x, x});
    }
    const Value total = algebra.sum(std::move(row));
    return norm == "L1" ? total : algebra.apply(Op::kSqrt, {total});
  });
  return {call.zip(Type::kFloat, {&call.input(0), &lengths},
                   [&](Values args) { return algebra.apply(Op::kDiv, std::move(args)); })};
}

Tensors one_hot_encoder(const Call& call) {
  const Tensor& input = call.input(0);
  const Data categories = typed_attribute(call, "cats_");
  Tensor result{Type::kFloat, input.shape};
  result.shape.push_back(categories.numbers.size() + categories.texts.size());
  call.algebra.hold(element_count(result.shape));
  for (Value value : input.values) {
    const std::vector<double> keys = keys_for(call, value, categories);
    value = cast(call.algebra, value, input.type, categories.type);
    for (const double key : keys) result.values.push_back(matches(call.algebra, value, key));
  }
  return {result};
}

double default_label(const Call& call, Type type) {
  const Operation& operation = call.operation;
  if (type == Type::kString) {
    return call.algebra.number_for(
        operation.text("default_tensor", operation.text("default_string", "_Unused")));
  }
  return operation.number("default_tensor", is_integer(type)
                                                ? operation.number("default_int64", -1)
                                                : operation.number("default_float", 0));
}

Tensors label_encoder(const Call& call) {
  const Data keys = typed_attribute(call, "keys_");
  const Tensor values = constant(call.algebra, typed_attribute(call, "values_"));
  const double otherwise = default_label(call, values.type);
  Tensor result = call.map(call.input(0), [&](Value value) {
    const std::vector<double> numbers = keys_for(call, value, keys);
    call.require(numbers.size() == values.values.size(), "has lists of unequal length");
    LookupTable table{.otherwise = otherwise, .if_missing = otherwise};
    for (size_t i = 0; i < numbers.size(); ++i) {
      (std::isnan(numbers[i]) ? table.if_missing : table.entries[numbers[i]]) =
          values.values[i].number;
    }
    return look_up(call.algebra, add_table(call.algebra, std::move(table)), value);
  });
  result.type = values.type;
  return {result};
}

constexpr auto kOperators = std::to_array<Operator>({
    {"Binarizer", binarizer},
    {"Imputer", imputer},
    {"LabelEncoder", label_encoder},
    {"Normalizer", normalizer},
    {"OneHotEncoder", one_hot_encoder},
    {"Scaler", scaler},
});

}  // namespace

std::span<const Operator> preprocessing_operators() { return kOperators; }

}  // namespace offramp::onnx
