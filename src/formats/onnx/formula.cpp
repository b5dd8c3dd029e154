#include "formats/onnx/formula.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

namespace offramp::onnx {
namespace {

// Doubles as integers in the same order, and back: the mapping is its own inverse.
int64_t flip_negative(int64_t bits) { return bits < 0 ? INT64_MIN - bits : bits; }
int64_t rank_of(double x) { return flip_negative(std::bit_cast<int64_t>(x)); }
double at_rank(int64_t rank) { return std::bit_cast<double>(flip_negative(rank)); }

bool is_rounded_input(const Algebra& algebra, const Expression& expression) {
  return expression.op == Op::kSum && expression.single && expression.args.size() == 1 &&
         expression.weights[0] == 1 && algebra[expression.args[0]].op == Op::kInput;
}

// The cut that stands for `float(x) <= level`.
double cut_before_rounding(double level) {
  const float nearest = level;
  return cut_of_float(nearest > level ? std::nextafter(nearest, -HUGE_VALF) : nearest);
}

// A cut at minus infinity only says that a test starts on the right.
bool goes_left(const Test& test, double x) { return test.goes_left(std::max(x, -DBL_MAX)); }

// The values of its varying argument at which an expression jumps or turns.
std::vector<double> turning_points(const Algebra& algebra, const Expression& expression) {
  const Values& args = expression.args;
  switch (expression.op) {
    case Op::kLess:
    case Op::kLessOrEqual:
    case Op::kEqual:
      if (!args[0].known() && !args[1].known()) refuse(expression);
      return {args[0].known() ? args[0].number : args[1].number};
    case Op::kLookup: {
      std::vector<double> keys;
      for (const auto& entry : algebra.tables[expression.index].entries) {
        keys.push_back(entry.first);
      }
      return keys;
    }
    case Op::kDiv:
      return args[1].known() ? std::vector<double>() : std::vector<double>{0};
    case Op::kWhere:
      if (!args[0].known() && !algebra[args[0]].stepped) refuse(expression);
      return {};
    case Op::kAbs:
    case Op::kSign:
    case Op::kSqrt:
    case Op::kLog:
    case Op::kPow:
      return {0};
    case Op::kArgMax:
    case Op::kVote:
      refuse(expression);
    default:
      return {};
  }
}

}  // namespace

Formula::Formula(const Algebra& algebra, Value value, Value variable)
    : algebra_(algebra), variable_(variable.id) {
  for (std::set<uint32_t> pending = {value.id}; !pending.empty(); pending.erase(ids_.back())) {
    ids_.push_back(*pending.rbegin());
    if (ids_.back() == variable_) continue;
    for (const Value arg : algebra[ids_.back()].args) {
      algebra.spend(8);
      if (!arg.known()) pending.insert(arg.id);
    }
  }
  std::ranges::reverse(ids_);
  results_.resize(ids_.size());
}

size_t Formula::place_of(Value value) const {
  return std::ranges::lower_bound(ids_, value.id) - ids_.begin();
}

double Formula::operator()(double x) {
  for (size_t i = 0; i < ids_.size(); ++i) {
    const Expression& expression = algebra_[ids_[i]];
    algebra_.spend(1 + expression.args.size());
    if (ids_[i] == variable_ || expression.op == Op::kInput) {
      results_[i] = x;
    } else if (expression.op == Op::kLeaf) {
      results_[i] = algebra_.trees.forest().trees[expression.index].leaf(x)[expression.slot];
    } else {
      args_.clear();
      for (const Value arg : expression.args) {
        args_.push_back(arg.known() ? arg.number : results_[place_of(arg)]);
      }
      results_[i] = algebra_.compute(expression, args_);
    }
  }
  return results_.back();
}

Formula& Preimages::formula(Value value) {
  return formulas_.try_emplace(value.id, algebra_, value).first->second;
}

void Preimages::add_crossings(Value value, double level, std::vector<double>& cuts) {
  if (algebra_[value].op == Op::kInput) return cuts.push_back(level);
  if (is_rounded_input(algebra_, algebra_[value])) {
    return cuts.push_back(cut_before_rounding(level));
  }
  std::vector<double> ends = pieces(value);
  ends.push_back(DBL_MAX);
  Formula& function = formula(value);
  const auto is_below = [&](int64_t rank) { return function(at_rank(rank)) <= level; };

  int64_t start = rank_of(-DBL_MAX);
  for (const double end : ends) {
    int64_t low = start;
    int64_t high = rank_of(end);
    start = high + 1;
    const bool starts_below = is_below(low);
    if (low >= high || starts_below == is_below(high)) continue;
    while (low + 1 < high) {
      const int64_t middle = std::midpoint(low, high);
      (is_below(middle) == starts_below ? low : high) = middle;
    }
    cuts.push_back(at_rank(low));
  }
}

const std::vector<double>& Preimages::pieces(Value value) {
  if (const auto known = pieces_.find(value.id); known != pieces_.end()) return known->second;
  const Expression& expression = algebra_[value];
  std::vector<double> cuts;
  bool varies = false;
  for (const Value arg : expression.args) {
    if (arg.known()) continue;
    const std::vector<double>& inner = pieces(arg);
    algebra_.spend(inner.size() * 16);
    cuts.insert(cuts.end(), inner.begin(), inner.end());
    if (algebra_[arg].stepped) continue;
    // With two arguments that both vary, it may turn anywhere.
    if (std::exchange(varies, true)) refuse(expression);
    for (const double point : turning_points(algebra_, expression)) {
      add_crossings(arg, just_below(point), cuts);
      add_crossings(arg, point, cuts);
    }
  }
  std::erase_if(cuts, [](double cut) { return !std::isfinite(cut); });
  std::ranges::sort(cuts);
  cuts.erase(std::ranges::unique(cuts).begin(), cuts.end());
  return pieces_[value.id] = std::move(cuts);
}

Test Preimages::pull_back(Value value, const Test& test) {
  std::vector<double> candidates = pieces(value);
  for (const double cut : test.cuts) {
    if (std::isfinite(cut)) add_crossings(value, cut, candidates);
  }
  Formula& function = formula(value);
  return test_of(algebra_[value].source.index, std::move(candidates),
                 [&](double x) { return goes_left(test, function(x)); });
}

Test before_rounding(const Test& test) {
  std::vector<double> candidates = test.cuts;
  std::ranges::transform(candidates, candidates.begin(), cut_before_rounding);
  return test_of(test.feature, std::move(candidates), [&](float x) { return goes_left(test, x); });
}

}  // namespace offramp::onnx
