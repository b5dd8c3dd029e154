#include "pipeline/validate.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "support/error.h"

namespace offramp {
namespace {

constexpr int kWidestVariable = 16384;

void require(bool holds, std::string_view fault) {
  if (!holds) throw Error("{}", fault);
}

void check_name(std::string_view name) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  require(!name.empty() && std::ranges::all_of(name, fits), "a name is not an identifier");
}

class Checker {
 public:
  explicit Checker(const Pipeline& pipeline) : pipeline_(pipeline) {}

  void operator()(const Table& table) const {
    check_name(table.name);
    require(table.purpose.find_first_of("\r\n\\") == std::string::npos,
            "a purpose is not one line");
    require(table.keys.empty() == (&table == std::get_if<Table>(pipeline_.steps.data())),
            "only the first table has no key");
    for (const Key& key : table.keys) check(key.slice);
    for (const Effect& effect : table.effects) {
      const int bits = written(effect.variable);
      require(effect.op != Op::kAdd || bits <= 64, "a sum is wider than 64 bits");
    }
  }

  void operator()(const Gather& gather) const {
    int64_t bits = 0;
    for (const Slice& part : gather.parts) bits += check(part);
    require(bits == written(gather.target), "gathered parts do not fill their variable");
  }

  void operator()(const Sum& sum) const {
    require(sum.targets.size() == sum.sources.size(), "a sum lacks an operand");
    for (size_t i = 0; i < sum.targets.size(); ++i) {
      require(number(sum.targets[i]) == number(sum.sources[i]), "a sum's widths differ");
    }
  }

  void operator()(const Vote& vote) const {
    const size_t classes = vote.tallies.size();
    require(vote.margins.size() == classes * (classes - 1) / 2, "a vote lacks a margin");
    for (const VariableId id : vote.margins) number(id);
    for (const VariableId id : vote.tallies) number(id);
  }

  void operator()(const Highest& highest) const {
    require(!highest.scores.empty(), "there is no score to compare");
    const int bits = number(highest.scores.front());
    for (const VariableId id : highest.scores) require(number(id) == bits, "scores' widths differ");
    require(!highest.lead || number(*highest.lead) == bits, "the lead is not as wide as a score");
  }

  int number(VariableId id) const {
    require(written(id) <= 64, "a number is wider than 64 bits");
    return width(id);
  }

 private:
  int width(VariableId id) const {
    require(id < pipeline_.variables.size(), "a variable does not exist");
    return pipeline_.variables[id].bits;
  }

  int written(VariableId id) const {
    require(id >= pipeline_.inputs.size(), "an input is overwritten");
    return width(id);
  }

  int check(const Slice& slice) const {
    const int bits = width(slice.variable);
    require(slice.low >= 0 && slice.bits > 0 && slice.low <= bits - slice.bits &&
                (slice.bits <= 64 || slice.bits == bits),
            "a slice lies outside its variable");
    return slice.bits;
  }

  const Pipeline& pipeline_;
};

}  // namespace

void validate_program(const Pipeline& pipeline) {
  require(pipeline.inputs.size() < pipeline.variables.size(), "an input has no variable");
  require(!pipeline.labels.empty(), "there are no classes");
  require(pipeline.unsure.value_or(0) < pipeline.labels.size(), "the unsure class has no label");
  for (size_t i = 0; i < pipeline.variables.size(); ++i) {
    const Variable& variable = pipeline.variables[i];
    check_name(variable.name);
    const int widest = i < pipeline.inputs.size() ? 64 : kWidestVariable;
    require(variable.bits > 0 && variable.bits <= widest, "a variable's width is out of range");
  }
  require(!pipeline.steps.empty() && std::holds_alternative<Table>(pipeline.steps.front()),
          "the first step is not a table");
  uint32_t previous = 0;
  for (const uint32_t start : pipeline.pass_starts) {
    require(std::exchange(previous, start) < start && start < pipeline.steps.size(),
            "a pass is empty");
  }
  const Checker checker(pipeline);
  require(checker.number(pipeline.result) <= 16, "the class is wider than 16 bits");
  for (const Step& step : pipeline.steps) std::visit(checker, step);
}

}  // namespace offramp
