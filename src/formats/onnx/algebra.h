// Exporters spell one model in many ways, so the reader matches no patterns of operators. It runs
// the graph on one row of unknowns, which gives each element of each tensor as an expression. It
// then asks what the label's expression is: the highest of which scores, and those sums of what.

#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/forest_builder.h"
#include "model/model.h"

namespace offramp::onnx {

// A known number, or an expression.
struct Value {
  double number = 0;
  uint32_t id = 0;

  bool known() const { return id == 0; }
  bool is(double x) const { return known() && number == x; }
  bool operator==(const Value&) const = default;
};
using Values = std::vector<Value>;

enum class Op : uint8_t {
  // Unknowns.
  kInput,            // Feature `index`.
  kLeaf,             // Value `slot` of the leaf that tree `index` reaches.
  kKernel,           // The kernel of the row and support vector `slot` of machine `index`.
  kDistance,         // From the row to point `slot` of neighbourhood `index`, before its root.
  kNearest,          // Which point is the `slot`th nearest.
  kNearestDistance,  // How far that is.
  kOpaque,           // Something that no form can hold.
  // Functions.
  kSum,  // Of the arguments, each times its weight.
  kMul,
  kDiv,
  kPow,
  kMax,
  kMin,
  kTrunc,
  kAbs,
  kSqrt,
  kExp,
  kLog,
  kSigmoid,
  kTanh,
  kWhere,
  kArgMax,
  kVote,  // The winner of `index` classes under Rule::kPairwise.
  // Functions that go in steps.
  kSign,
  kLess,
  kLessOrEqual,
  kEqual,
  kIsNan,
  kLookup,  // In table `index`.
};

// What alone decides an expression's value.
struct Source {
  enum class Kind : uint8_t { kNothing, kFeature, kTree, kMany };
  Kind kind = Kind::kNothing;
  uint32_t index = 0;

  bool operator==(const Source&) const = default;
};

struct Expression {
  Op op = Op::kOpaque;
  Values args;
  std::vector<double> weights;
  uint32_t index = 0;
  uint32_t slot = 0;
  bool single = false;  // The result is rounded to a float.

  // Algebra works these out.
  double floor = -HUGE_VAL;  // It is never below this.
  bool stepped = false;      // It is constant between jumps.
  uint16_t depth = 0;
  Source source;
  std::string_view origin;  // The ONNX operator that made it.
};

struct LookupTable {
  std::map<double, double> entries;
  double otherwise = 0;
  double if_missing = 0;
};

// A form, with the values that stand where it expects the row.
template <typename Form>
struct Applied {
  Values row;
  Form form;
};

// The expressions of one graph. An expression's id is above those of its arguments.
class Algebra {
 public:
  // A function of known arguments gives a known value.
  Value apply(Expression expression);
  Value apply(Op op, Values args, bool single = false);
  Value sum(Values args, std::vector<double> weights, bool single = false);
  Value sum(Values args);
  // An expression even where its arguments are known.
  Value add(Expression expression);

  const Expression& operator[](uint32_t id) const { return expressions_[id]; }
  const Expression& operator[](Value value) const { return expressions_[value.id]; }
  double floor(Value value) const { return value.known() ? value.number : (*this)[value].floor; }
  double compute(const Expression& expression, std::span<const double> args) const;

  // Strings are held as numbers.
  double number_for(std::string_view text);
  const std::string& text_for(double number) const;

  // A small graph can ask for any amount of memory or time, so both are metered.
  void hold(size_t values);
  void spend(size_t steps) const;

  std::string_view origin;  // The operator that is running.
  std::vector<Feature> features;
  ForestBuilder trees;  // The `feature` of each test here is the id of an expression.
  std::vector<LookupTable> tables;
  std::vector<Applied<KernelMachine>> machines;
  std::vector<Applied<Neighbours>> neighbourhoods;
  // In scikit-learn's files, scikit-learn's answer counts where it differs from the graph's.
  bool from_sklearn = false;
  bool is_own = false;    // offramp wrote the file, so it reads back unchanged.
  bool has_link = false;  // A sigmoid or softmax turns the scores into probabilities.

 private:
  double floor_of(const Expression& expression) const;

  std::deque<Expression> expressions_ = {{}};
  std::vector<std::string> texts_;
  std::map<std::string, size_t, std::less<>> text_numbers_;
  size_t held_ = 0;
  mutable size_t spent_ = 0;
};

// Refuses the model, naming the operator that made an expression.
[[noreturn]] void refuse(const Expression& expression);

}  // namespace offramp::onnx
