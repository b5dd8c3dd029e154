#include "pipeline/interpret.h"

#include <algorithm>

namespace offramp {
namespace {

class Machine {
 public:
  Machine(const Pipeline& pipeline, Trace& trace) : pipeline_(pipeline), trace_(trace) {}

  void operator()(const Table& table) {
    std::vector<Bits> key;
    key.reserve(table.keys.size());
    for (const Key& part : table.keys) key.push_back(read(part.slice));
    const auto hit = std::ranges::find_if(
        table.entries, [&](const Entry& entry) { return matches(table, entry, key); });
    if (hit == table.entries.end()) return;

    trace_.hits.push_back({&table, static_cast<size_t>(hit - table.entries.begin())});
    for (size_t i = 0; i < table.effects.size(); ++i) {
      const auto [variable, op] = table.effects[i];
      if (op == Op::kSet) trace_.values[variable] = hit->data[i];
      if (op == Op::kOr) trace_.values[variable] |= hit->data[i];
      if (op == Op::kAdd) add(variable, hit->data[i]);
    }
  }

  void operator()(const Gather& gather) {
    Bits joined;
    for (const Slice& part : gather.parts) joined = (joined << part.bits) | read(part);
    trace_.values[gather.target] = joined;
  }

  void operator()(const Sum& sum) {
    for (size_t i = 0; i < sum.targets.size(); ++i) {
      add(sum.targets[i], trace_.values[sum.sources[i]]);
    }
  }

  void operator()(const Vote& vote) {
    auto margin = vote.margins.begin();
    for (size_t i = 0; i < vote.tallies.size(); ++i) {
      for (size_t j = i + 1; j < vote.tallies.size(); ++j) {
        add(vote.tallies[number(*margin++) > 0 ? i : j], 1);
      }
    }
  }

  void operator()(const Highest& highest) {
    const auto& scores = highest.scores;
    const auto best = std::ranges::max_element(scores, {}, [&](auto id) { return number(id); });
    const auto close = [&](VariableId id) {
      return number(*best) - number(id) < number(*highest.lead);
    };
    const bool unsure = highest.lead && std::ranges::count_if(scores, close) > 1;
    trace_.values[pipeline_.result] = (unsure ? scores.end() : best) - scores.begin();
  }

 private:
  bool matches(const Table& table, const Entry& entry, std::span<const Bits> key) {
    for (size_t i = 0; i < key.size(); ++i) {
      const auto& [value, extent] = entry.patterns[i];
      if (table.keys[i].match == Match::kRange) {
        if (key[i] < value || key[i] > extent) return false;
      } else if (masked_ = key[i] & extent; masked_ != value) {
        return false;
      }
    }
    return true;
  }

  Bits read(const Slice& slice) const {
    return (trace_.values[slice.variable] >> slice.low) & ones(slice.bits);
  }

  Bits number(VariableId id) const { return as_number(pipeline_.variables[id], trace_.values[id]); }

  void add(VariableId id, const Bits& amount) {
    trace_.values[id] = (trace_.values[id] + amount) & ones(pipeline_.variables[id].bits);
  }

  const Pipeline& pipeline_;
  Trace& trace_;
  Bits masked_;  // Kept, to spare an allocation for each entry.
};

}  // namespace

Trace interpret(const Pipeline& pipeline, std::span<const uint64_t> keys) {
  Trace trace;
  trace.values.resize(pipeline.variables.size());
  std::ranges::copy(keys, trace.values.begin());
  Machine machine(pipeline, trace);
  for (const Step& step : pipeline.steps) std::visit(machine, step);
  trace.result = trace.values[pipeline.result].get_ui();
  return trace;
}

Bits as_number(const Variable& variable, const Bits& value) {
  const bool negative = variable.is_signed && mpz_tstbit(value.get_mpz_t(), variable.bits - 1) != 0;
  return negative ? Bits(value - (Bits(1) << variable.bits)) : value;
}

}  // namespace offramp
