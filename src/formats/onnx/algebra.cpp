#include "formats/onnx/algebra.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "formats/limits.h"
#include "model/evaluate.h"

namespace offramp::onnx {
namespace {

constexpr size_t kMaxHeld = 1 << 24;
constexpr size_t kMaxSteps = 1 << 28;
constexpr size_t kMaxChain = 2000;

bool is_unknown(Op op) { return op < Op::kSum; }
bool is_step(Op op) { return op >= Op::kSign; }

Source own_source(const Expression& expression) {
  if (expression.op == Op::kInput) return {Source::Kind::kFeature, expression.index};
  if (expression.op == Op::kLeaf) return {Source::Kind::kTree, expression.index};
  return {is_unknown(expression.op) ? Source::Kind::kMany : Source::Kind::kNothing};
}

Source join(Source a, Source b) {
  if (a.kind == Source::Kind::kNothing) return b;
  return b.kind == Source::Kind::kNothing || a == b ? a : Source{Source::Kind::kMany};
}

double look_up(const LookupTable& table, double key) {
  if (std::isnan(key)) return table.if_missing;
  const auto entry = table.entries.find(key);
  return entry == table.entries.end() ? table.otherwise : entry->second;
}

double compute_unary(Op op, double x) {
  switch (op) {
    case Op::kTrunc:
      return std::trunc(x);
    case Op::kAbs:
      return std::abs(x);
    case Op::kSqrt:
      return std::sqrt(x);
    case Op::kExp:
      return std::exp(x);
    case Op::kLog:
      return std::log(x);
    case Op::kSigmoid:
      return 1 / (1 + std::exp(-x));
    case Op::kTanh:
      return std::tanh(x);
    case Op::kSign:
      return (x > 0) - (x < 0);
    default:
      return std::isnan(x);
  }
}

double compute_binary(Op op, double x, double y) {
  switch (op) {
    case Op::kMul:
      return x * y;
    case Op::kDiv:
      return x / y;
    case Op::kPow:
      return std::pow(x, y);
    case Op::kMax:
      return std::isnan(y) ? y : std::max(x, y);
    case Op::kMin:
      return std::isnan(y) ? y : std::min(x, y);
    case Op::kLess:
      return x < y;
    case Op::kLessOrEqual:
      return x <= y;
    default:
      return x == y;
  }
}

}  // namespace

double Algebra::compute(const Expression& expression, std::span<const double> args) const {
  const double result = [&]() -> double {
    switch (expression.op) {
      case Op::kSum:
        return std::inner_product(args.begin(), args.end(), expression.weights.begin(), 0.0);
      case Op::kWhere:
        return args[0] != 0 ? args[1] : args[2];
      case Op::kArgMax:
        return decide(Rule::kHighest, args.size(), args);
      case Op::kVote:
        return decide(Rule::kPairwise, expression.index, args);
      case Op::kLookup:
        return look_up(tables[expression.index], args[0]);
      default:
        return args.size() == 1 ? compute_unary(expression.op, args[0])
                                : compute_binary(expression.op, args[0], args[1]);
    }
  }();
  return expression.single ? static_cast<float>(result) : result;
}

double Algebra::floor_of(const Expression& expression) const {
  std::vector<double> floors;
  floors.reserve(expression.args.size());
  for (const Value arg : expression.args) floors.push_back(floor(arg));
  const auto none_negative = [](const std::vector<double>& numbers) {
    return std::ranges::all_of(numbers, [](double x) { return x >= 0; });
  };
  switch (expression.op) {
    case Op::kDistance:
    case Op::kAbs:
    case Op::kSqrt:
    case Op::kExp:
    case Op::kSigmoid:
    case Op::kLess:
    case Op::kLessOrEqual:
    case Op::kEqual:
      return 0;
    case Op::kMax:
    case Op::kMin:
      return compute(expression, floors);
    case Op::kSum:
      return none_negative(expression.weights) ? compute(expression, floors) : -HUGE_VAL;
    case Op::kMul:
    case Op::kDiv:
      return none_negative(floors) ? 0 : -HUGE_VAL;
    default:
      return -HUGE_VAL;
  }
}

Value Algebra::add(Expression expression) {
  // An expression takes the memory of about eight values.
  hold(8 + expression.args.size());
  expression.origin = origin;
  expression.source = own_source(expression);
  expression.floor = floor_of(expression);
  bool stepped_args = !is_unknown(expression.op);
  for (const Value arg : expression.args) {
    if (arg.known()) continue;
    const Expression& below = (*this)[arg];
    expression.source = join(expression.source, below.source);
    expression.depth = std::max<uint16_t>(expression.depth, below.depth + 1);
    stepped_args &= below.stepped;
  }
  expression.stepped = stepped_args || is_step(expression.op);
  check_limit(expression.depth, kMaxChain, "operators in a row");
  expressions_.push_back(std::move(expression));
  return {.id = static_cast<uint32_t>(expressions_.size() - 1)};
}

Value Algebra::apply(Expression expression) {
  if (!std::ranges::all_of(expression.args, &Value::known)) return add(std::move(expression));
  spend(expression.args.size());
  std::vector<double> args;
  args.reserve(expression.args.size());
  for (const Value arg : expression.args) args.push_back(arg.number);
  return {compute(expression, args)};
}

Value Algebra::apply(Op op, Values args, bool single) {
  return apply({.op = op, .args = std::move(args), .single = single});
}

Value Algebra::sum(Values args, std::vector<double> weights, bool single) {
  return apply(
      {.op = Op::kSum, .args = std::move(args), .weights = std::move(weights), .single = single});
}

Value Algebra::sum(Values args) {
  std::vector<double> ones(args.size(), 1);
  return sum(std::move(args), std::move(ones));
}

double Algebra::number_for(std::string_view text) {
  const auto [entry, fresh] = text_numbers_.try_emplace(std::string(text), texts_.size());
  if (fresh) {
    hold(8);
    texts_.emplace_back(text);
  }
  return entry->second;
}

const std::string& Algebra::text_for(double number) const {
  return texts_[index_below(number, texts_.size(), "string")];
}

void Algebra::hold(size_t values) { check_limit(held_ += values, kMaxHeld, "values in its graph"); }

void Algebra::spend(size_t steps) const {
  check_limit(spent_ += steps, kMaxSteps, "steps of work in its graph");
}

void refuse(const Expression& expression) {
  const std::string_view origin = expression.origin;
  if (origin == "SVMClassifier" && expression.op == Op::kOpaque) {
    throw Error(
        "its label depends on the scores of an SVMClassifier, which skl2onnx exports wrongly for "
        "OneVsRestClassifier; use SVC or LinearSVC on its own");
  }
  if (origin == "SVMClassifier" || origin == "LinearClassifier") {
    throw Error(
        "it combines the outputs of several {} operators, as OneVsOneClassifier and ensembles of "
        "linear models do, which is not supported; use one model, such as SVC",
        origin);
  }
  throw Error(
      "its ONNX operator {} is used in a way that is not supported; docs/models.md lists the "
      "models and preprocessing steps that are",
      origin);
}

}  // namespace offramp::onnx
