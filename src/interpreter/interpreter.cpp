#include "interpreter/interpreter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "circuit/block.h"
#include "circuit/reals.h"
#include "pipeline/inputs.h"
#include "support/error.h"

namespace offramp {
namespace {

using Words = std::array<uint32_t, kBlockRows>;

// Holds a signed or an unsigned number, and the difference of two.
__extension__ using Wide = __int128;

// Runs a plan's operations on one block.
template <typename Value>
class Machine {
 public:
  Machine(const Pipeline& pipeline, const Plan& plan, Block<Value> block)
      : pipeline_(pipeline),
        plan_(plan),
        block_(block),
        rows_(block.rows()),
        simulation_(plan.circuit),
        numbers_(scratch<uint64_t, struct Numbers>(plan.column_count)) {
    for (size_t i = 0; i < plan.column_count; ++i) std::fill_n(numbers_.column(i), kBlockRows, 0);
  }

  void operator()(PutInput put) {
    const Value* const values = block_.column(put.variable);
    const int bits = bits_of(put.variable);
    if (pipeline_.source == Source::kPacket && bits <= 32) {
      if constexpr (std::is_integral_v<Value>) {
        return simulation_.put(values);
      } else if (Words wholes{}; to_whole(std::span(values, rows_), bits, wholes.data())) {
        return simulation_.put(wholes.data());
      }
    }
    put_halves(put.variable,
               [&](size_t row) { return checked_key(pipeline_, put.variable, values[row]); });
  }

  void operator()(PutNumber put) {
    const uint64_t* const numbers = column(put.variable);
    put_halves(put.variable, [&](size_t row) { return numbers[row] >> slack(put.variable); });
  }

  void operator()(GetNumber get) {
    Words low;
    Words high{};
    simulation_.get(low.data());
    if (bits_of(get.variable) > 32) simulation_.get(high.data());
    uint64_t* const numbers = column(get.variable);
    for (size_t row = 0; row < rows_; ++row) {
      numbers[row] = (uint64_t{high[row]} << 32 | low[row]) << slack(get.variable);
    }
  }

  void operator()(const Apply& apply) {
    alignas(64) Words codes;
    simulation_.get(codes.data());
    const size_t width = apply.effects.size();
    for (size_t i = 0; i < width; ++i) {
      const auto update = [&](auto combine) {
        uint64_t* const numbers = column(apply.effects[i].variable);
        const uint64_t* const data = &apply.data[i];
#pragma GCC unroll 8
        for (size_t row = 0; row < kBlockRows; ++row) {
          numbers[row] = combine(numbers[row], codes[row], data[codes[row] * width]);
        }
      };
      const Op op = apply.effects[i].op;
      if (op == Op::kAdd) update([](uint64_t old, uint32_t, uint64_t x) { return old + x; });
      if (op == Op::kOr) update([](uint64_t old, uint32_t, uint64_t x) { return old | x; });
      if (op == Op::kSet) {
        update(
            [&](uint64_t old, uint32_t code, uint64_t x) { return (old & apply.kept[code]) | x; });
      }
    }
  }

  void operator()(const Sum& sum) {
    for (size_t i = 0; i < sum.targets.size(); ++i) {
      uint64_t* const target = column(sum.targets[i]);
      std::transform(target, target + kBlockRows, column(sum.sources[i]), target, std::plus());
    }
  }

  void operator()(const Vote& vote) {
    auto margin = vote.margins.begin();
    for (size_t i = 0; i < vote.tallies.size(); ++i) {
      for (size_t j = i + 1; j < vote.tallies.size(); ++j) {
        const Reader margins = reader(*margin++);
        uint64_t* const first = column(vote.tallies[i]);
        uint64_t* const second = column(vote.tallies[j]);
        const int first_slack = slack(vote.tallies[i]);
        const int second_slack = slack(vote.tallies[j]);
        for (size_t row = 0; row < kBlockRows; ++row) {
          const uint64_t first_wins = margins[row] > 0 ? 1 : 0;
          first[row] += first_wins << first_slack;
          second[row] += (1 - first_wins) << second_slack;
        }
      }
    }
  }

  void operator()(const Highest& highest) {
    std::vector<Reader> scores;
    scores.reserve(highest.scores.size());
    for (const VariableId id : highest.scores) scores.push_back(reader(id));
    uint64_t* const result = column(pipeline_.result);
    const int result_slack = slack(pipeline_.result);

    for (size_t row = 0; row < rows_; ++row) {
      Wide best = scores.front()[row];
      uint64_t place = 0;
      for (size_t i = 1; i < scores.size(); ++i) {
        const Wide score = scores[i][row];
        place = score > best ? i : place;
        best = std::max(best, score);
      }
      if (highest.lead) {
        const Wide least = best - reader(*highest.lead)[row];
        const auto is_close = [&](const Reader& score) { return score[row] > least; };
        if (std::ranges::count_if(scores, is_close) > 1) place = scores.size();
      }
      result[row] = place << result_slack;
    }
  }

  void copy_result(uint32_t* classes) {
    std::transform(column(pipeline_.result), column(pipeline_.result) + rows_, classes,
                   [shift = slack(pipeline_.result)](uint64_t number) { return number >> shift; });
  }

 private:
  struct Reader {
    const uint64_t* numbers;
    bool is_signed;

    Wide operator[](size_t row) const {
      return is_signed ? Wide{static_cast<int64_t>(numbers[row])} : Wide{numbers[row]};
    }
  };

  int bits_of(VariableId id) const { return pipeline_.variables[id].bits; }
  int slack(VariableId id) const { return 64 - bits_of(id); }
  uint64_t* column(VariableId id) { return numbers_.column(plan_.columns[id]); }
  Reader reader(VariableId id) { return {column(id), pipeline_.variables[id].is_signed}; }

  template <typename ValueAt>
  void put_halves(VariableId id, ValueAt value_at) {
    Words low{};
    Words high{};
    for (size_t row = 0; row < rows_; ++row) {
      const uint64_t value = value_at(row);
      low[row] = value;
      high[row] = value >> 32;
    }
    simulation_.put(low.data());
    if (bits_of(id) > 32) simulation_.put(high.data());
  }

  const Pipeline& pipeline_;
  const Plan& plan_;
  Block<Value> block_;
  size_t rows_;
  Simulation simulation_;
  Columns<uint64_t>& numbers_;
};

template <typename Value>
void run(const Pipeline& pipeline, const Plan& plan, const Columns<Value>& batch,
         std::span<uint32_t> classes) {
  for (size_t first = 0; first < batch.rows(); first += kBlockRows) {
    Machine machine(pipeline, plan, Block(batch, first));
    for (const Operation& operation : plan.operations) std::visit(machine, operation);
    machine.copy_result(&classes[first]);
  }
  const auto has_no_label = [&](uint32_t found) { return found >= pipeline.labels.size(); };
  if (std::ranges::any_of(classes.first(batch.rows()), has_no_label)) {
    throw Error("the bundle's entries give a class that has no label; run `offramp verify` on it");
  }
}

}  // namespace

uint64_t checked_key(const Pipeline& pipeline, VariableId input, double value) {
  if (pipeline.source != Source::kPacket) return key_of(pipeline.source, value);
  const uint64_t largest = ~uint64_t{0} >> (64 - pipeline.variables[input].bits);
  const uint32_t key = value >= 0 && value <= UINT32_MAX ? static_cast<uint32_t>(value) : 0;
  if (key != value || key > largest) {
    throw Error("{} is {}, but the bundle's tables take a whole number from 0 to {} there",
                pipeline.inputs[input], std::isnan(value) ? "missing" : fmt::to_string(value),
                largest);
  }
  return key;
}

void Interpreter::classify(const FieldBatch& batch, std::span<uint32_t> classes) const {
  run(pipeline_, plan_, batch, classes);
}

void Interpreter::classify(const FloatBatch& batch, std::span<uint32_t> classes) const {
  run(pipeline_, plan_, batch, classes);
}

void Interpreter::classify(const RealBatch& batch, std::span<uint32_t> classes) const {
  run(pipeline_, plan_, batch, classes);
}

}  // namespace offramp
