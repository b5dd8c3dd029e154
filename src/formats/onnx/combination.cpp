#include "formats/onnx/combination.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "formats/limits.h"

namespace offramp::onnx {
namespace {

// Where(IsNan(x), constant, x).
bool is_imputer(const Algebra& algebra, const Expression& expression) {
  if (expression.op != Op::kWhere || !expression.args[1].known()) return false;
  const Expression& condition = algebra[expression.args[0]];
  return condition.op == Op::kIsNan && condition.args[0] == expression.args[2] &&
         condition.source.kind == Source::Kind::kFeature;
}

bool is_scaling(const Expression& expression) {
  return expression.op == Op::kDiv && expression.args[1].known();
}

// What a value is where its unknowns are 0, for a value that base_of() sees through.
double offset_of(const Algebra& algebra, Value value) {
  if (value.known()) return value.number;
  const Expression& expression = algebra[value];
  algebra.spend(expression.args.size());
  if (is_imputer(algebra, expression)) return offset_of(algebra, expression.args[2]);
  if (expression.op != Op::kSum && !is_scaling(expression)) return 0;
  std::vector<double> args;
  args.reserve(expression.args.size());
  for (const Value arg : expression.args) args.push_back(offset_of(algebra, arg));
  return algebra.compute(expression, args);
}

void drop_shared_atoms(const Algebra& algebra, Combinations& scores) {
  for (const auto& [atom, weight] : std::map(scores.front().weights)) {
    const auto shares = [&](const Combination& score) {
      const auto term = score.weights.find(atom);
      return term != score.weights.end() && term->second == weight;
    };
    if (algebra[atom].op == Op::kInput || !std::ranges::all_of(scores, shares)) continue;
    for (Combination& score : scores) score.weights.erase(atom);
  }
}

// An atom as a function that only rises, or only falls, with one of its arguments.
struct Monotone {
  Op op;
  Value other;  // The other argument.
  double direction;
  Value inner;
};

std::optional<Monotone> as_monotone(const Algebra& algebra, const Expression& atom) {
  const Values& args = atom.args;
  switch (atom.op) {
    case Op::kSigmoid:
    case Op::kTanh:
    case Op::kExp:
    case Op::kLog:
    case Op::kSqrt:
      return Monotone{atom.op, {}, 1, args[0]};
    case Op::kPow:
      if (args[1].number > 0 && algebra.floor(args[0]) >= 0) break;
      return {};
    case Op::kDiv:
      if (args[0].number > 0 && algebra.floor(args[1]) >= 0) {
        return Monotone{atom.op, args[0], -1, args[1]};
      }
      if (algebra.floor(args[1]) >= 0) break;
      return {};
    case Op::kMax:
    case Op::kMin:
      // The graph of the modified Huber loss ranks clipped scores. scikit-learn ranks them whole.
      if (algebra.from_sklearn && args[1].is(atom.op == Op::kMax ? -1 : 1)) break;
      return {};
    default:
      return {};
  }
  return Monotone{atom.op, args[1], 1, args[0]};
}

// The scores inside one function that all of them go through, if there is one.
std::optional<Combinations> unwrap(const Algebra& algebra, const Combinations& scores) {
  Combinations inner;
  std::optional<Monotone> first;
  for (const Combination& score : scores) {
    if (score.weights.size() != 1 || score.bias != scores[0].bias) return {};
    const auto [atom, weight] = *score.weights.begin();
    const std::optional<Monotone> function = as_monotone(algebra, algebra[atom]);
    if (!function || weight != scores[0].weights.begin()->second) return {};
    if (!first) first = function;
    if (function->op != first->op || function->other != first->other ||
        function->direction != first->direction) {
      return {};
    }
    inner.push_back(
        expand(algebra, function->inner).times(std::copysign(1, weight) * first->direction));
  }
  return inner;
}

// Where an atom that only rises, or only falls, with one argument crosses some level.
struct Crossing {
  Value argument;
  double at;
  double direction = 1;
};

std::optional<Crossing> invert(const Algebra& algebra, const Expression& atom, double level) {
  const Values& args = atom.args;
  // A calibrated model spells its sigmoid as 1 / (1 + exp(x)).
  if (atom.op == Op::kDiv && args[0].number > 0 && level > 0 && algebra.floor(args[1]) >= 0) {
    return {{args[1], args[0].number / level, -1}};
  }
  if (atom.op == Op::kSigmoid) return {{args[0], std::log(level / (1 - level))}};
  if (atom.op == Op::kExp) return {{args[0], std::log(level)}};
  if (atom.op == Op::kPow && args[0].number > 1) {
    return {{args[1], std::log(level) / std::log(args[0].number)}};
  }
  if (atom.op == Op::kMax && args[1].known() && level > args[1].number) return {{args[0], level}};
  if (atom.op == Op::kMin && args[1].known() && level < args[1].number) return {{args[0], level}};
  return {};
}

}  // namespace

void Combination::add(const Combination& other, double factor) {
  bias += other.bias * factor;
  for (const auto& [atom, weight] : other.weights) {
    double& sum = weights[atom];
    sum += weight * factor;
    if (sum == 0) weights.erase(atom);
  }
}

Combination Combination::times(double factor) const {
  Combination product;
  product.add(*this, factor);
  return product;
}

Combination expand(const Algebra& algebra, Value value, Value stop) {
  Combination result;
  // Taking the highest id first visits each expression once, with all of its weight gathered.
  std::map<uint32_t, double> pending;
  const auto add = [&](Value part, double weight) {
    algebra.spend(8);
    if (part.known()) {
      result.bias += weight * part.number;
    } else {
      pending[part.id] += weight;
    }
  };
  add(value, 1);
  while (!pending.empty()) {
    const auto [id, weight] = *pending.rbegin();
    pending.erase(id);
    if (weight == 0) continue;
    const Expression& expression = algebra[id];
    const Values& args = expression.args;
    if (id != stop.id && expression.op == Op::kSum) {
      for (size_t i = 0; i < args.size(); ++i) add(args[i], weight * expression.weights[i]);
    } else if (id != stop.id && is_scaling(expression)) {
      add(args[0], weight / args[1].number);
    } else if (id != stop.id && is_imputer(algebra, expression)) {
      add(args[0], weight * (args[1].number - offset_of(algebra, args[2])));
      add(args[2], weight);
    } else {
      result.weights.emplace_hint(result.weights.begin(), id, weight);
    }
  }
  return result;
}

Combinations expand(const Algebra& algebra, const Values& values) {
  Combinations combinations;
  combinations.reserve(values.size());
  size_t terms = 0;
  for (const Value value : values) {
    combinations.push_back(expand(algebra, value));
    check_limit(terms += combinations.back().weights.size(), kMaxModelParts, "weights in a layer");
  }
  return combinations;
}

Value base_of(const Algebra& algebra, Value value) {
  while (true) {
    const Expression& expression = algebra[value];
    const Values& args = expression.args;
    const auto unknown = [](Value arg) { return !arg.known(); };
    algebra.spend(args.size());
    if (is_imputer(algebra, expression)) {
      value = args[2];
    } else if ((expression.op == Op::kSum || is_scaling(expression)) &&
               std::ranges::count_if(args, unknown) == 1) {
      value = *std::ranges::find_if(args, unknown);
    } else {
      return value;
    }
  }
}

Combinations same_order(const Algebra& algebra, Combinations scores) {
  while (true) {
    drop_shared_atoms(algebra, scores);
    std::optional<Combinations> inner = unwrap(algebra, scores);
    if (!inner) return scores;
    scores = std::move(*inner);
  }
}

Combination same_sign(const Algebra& algebra, Combination margin) {
  while (margin.weights.size() == 1) {
    const auto [atom, weight] = *margin.weights.begin();
    const auto crossing = invert(algebra, algebra[atom], -margin.bias / weight);
    if (!crossing) break;
    if (!std::isfinite(crossing->at)) {
      throw Error(
          "its graph gives every row the same class, as onnxmltools makes of LightGBM's random "
          "forests; give offramp the library's own file, from booster.save_model()");
    }
    margin = expand(algebra, crossing->argument);
    margin.bias -= crossing->at;
    margin = margin.times(std::copysign(1, weight) * crossing->direction);
  }
  return margin;
}

}  // namespace offramp::onnx
