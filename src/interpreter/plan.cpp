#include "interpreter/plan.h"

#include <algorithm>
#include <ranges>

#include "circuit/builder.h"
#include "interpreter/lookup.h"
#include "support/overloaded.h"

namespace offramp {
namespace {

constexpr int kPortBits = 32;

std::vector<bool> find_numbers(const Pipeline& pipeline) {
  std::vector<bool> is_number(pipeline.variables.size());
  const auto mark = [&](const auto&... lists) {
    for (const auto& list : {lists...}) {
      for (const VariableId id : list) is_number[id] = true;
    }
  };
  const Overloaded mark_operands{
      [&](const Table& table) {
        for (const auto [variable, op] : table.effects) {
          if (op == Op::kAdd) is_number[variable] = true;
        }
      },
      [](const Gather&) {},
      [&](const Sum& sum) { mark(sum.targets, sum.sources); },
      [&](const Vote& vote) { mark(vote.margins, vote.tallies); },
      [&](const Highest& highest) {
        mark(highest.scores);
        if (highest.lead) is_number[*highest.lead] = true;
      },
  };
  for (const Step& step : pipeline.steps) std::visit(mark_operands, step);
  is_number[pipeline.result] = true;
  return is_number;
}

class Planner {
 public:
  explicit Planner(const Pipeline& pipeline)
      : pipeline_(pipeline), is_number_(find_numbers(pipeline)), words_(is_number_.size()) {
    for (VariableId id = 0; id < words_.size(); ++id) {
      plan_.columns.push_back(is_number_[id] ? plan_.column_count++ : 0);
      if (id < pipeline.inputs.size()) {
        plan_.operations.emplace_back(PutInput{id});
        words_[id] = take_in(id);
      } else {
        words_[id].resize(bits_of(id), kFalse);
      }
    }
  }

  void operator()(const Table& table) {
    std::vector<Word> keys;
    keys.reserve(table.keys.size());
    for (const Key& key : table.keys) keys.push_back(read(key.slice));
    Lookup lookup(builder_, table, keys);

    std::vector<size_t> on_numbers;
    for (size_t i = 0; i < table.effects.size(); ++i) {
      if (is_number_[table.effects[i].variable]) {
        on_numbers.push_back(i);
      } else {
        apply_to_wires(table, i, lookup);
      }
    }
    if (!on_numbers.empty()) apply_to_numbers(table, on_numbers, lookup.entry());
  }

  void operator()(const Gather& gather) {
    Word joined;
    for (const Slice& part : std::views::reverse(gather.parts)) {
      std::ranges::copy(read(part), std::back_inserter(joined));
    }
    if (is_number_[gather.target]) give_out(gather.target, joined);
    words_[gather.target] = std::move(joined);
  }

  template <typename Arithmetic>
  void operator()(const Arithmetic& step) {
    plan_.operations.emplace_back(step);
  }

  Plan finish() && {
    plan_.circuit = std::move(builder_).finish();
    return std::move(plan_);
  }

 private:
  int bits_of(VariableId id) const { return pipeline_.variables[id].bits; }

  Word take_in(VariableId id) {
    Word word;
    for (int left = bits_of(id); left > 0; left -= kPortBits) {
      std::ranges::copy(builder_.input(std::min(left, kPortBits)), std::back_inserter(word));
    }
    return word;
  }

  void give_out(VariableId id, const Word& word) {
    plan_.operations.emplace_back(GetNumber{id});
    for (int low = 0; low < bits_of(id); low += kPortBits) {
      builder_.output({word.begin() + low, word.begin() + std::min(low + kPortBits, bits_of(id))});
    }
  }

  Word read(const Slice& slice) {
    if (is_number_[slice.variable]) {
      plan_.operations.emplace_back(PutNumber{slice.variable});
      words_[slice.variable] = take_in(slice.variable);
    }
    const auto first = words_[slice.variable].begin() + slice.low;
    return {first, first + slice.bits};
  }

  void apply_to_wires(const Table& table, size_t effect, Lookup& lookup) {
    const auto [variable, op] = table.effects[effect];
    const Bits zero = 0;
    const Bits one = 1;
    const auto is_hit = [&](uint32_t entry) { return entry < table.entries.size(); };
    const Word data = lookup.value(bits_of(variable), [&](uint32_t entry) -> const Bits& {
      return is_hit(entry) ? table.entries[entry].data[effect] : zero;
    });

    Word& word = words_[variable];
    if (op == Op::kOr) {
      for (size_t i = 0; i < word.size(); ++i) word[i] = builder_.either(word[i], data[i]);
    } else {
      const Word hit = lookup.value(
          1, [&](uint32_t entry) -> const Bits& { return is_hit(entry) ? one : zero; });
      word = builder_.select(hit.front(), data, word);
    }
  }

  void apply_to_numbers(const Table& table, std::span<const size_t> effects, Choice hit) {
    Apply apply;
    for (const size_t i : effects) apply.effects.push_back(table.effects[i]);
    for (const uint32_t entry : hit.items) {
      const bool missed = entry == table.entries.size();
      apply.kept.push_back(missed ? ~uint64_t{0} : 0);
      for (const size_t i : effects) {
        const uint64_t value = missed ? 0 : table.entries[entry].data[i].get_ui();
        apply.data.push_back(value << (64 - bits_of(table.effects[i].variable)));
      }
    }
    builder_.output(std::move(hit.code));
    plan_.operations.emplace_back(std::move(apply));
  }

  const Pipeline& pipeline_;
  std::vector<bool> is_number_;
  std::vector<Word> words_;
  CircuitBuilder builder_;
  Plan plan_;
};

}  // namespace

Plan plan_for(const Pipeline& program, const StepSource& step_at) {
  Planner planner(program);
  for (size_t i = 0; i < program.steps.size(); ++i) std::visit(planner, step_at(i));
  return std::move(planner).finish();
}

}  // namespace offramp
