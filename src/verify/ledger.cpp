#include "verify/ledger.h"

#include <map>
#include <ranges>
#include <set>

#include "pipeline/interpret.h"

namespace offramp {
namespace {

void require(bool holds, std::string_view otherwise) {
  if (!holds) throw Unprovable("{}", otherwise);
}

constexpr std::string_view kOtherRule = "the tables pick the class by another rule than the model";
constexpr std::string_view kNoSum = "the steps do not form a plain sum of table look-ups";

class Reader {
 public:
  Reader(const Pipeline& pipeline, const Model& model)
      : pipeline_(pipeline), steps_(pipeline.steps), flows_into_(pipeline.variables.size()) {
    const Table& start = std::get<Table>(steps_.front());
    steps_ = steps_.subspan(1);
    for (size_t i = 0; i < start.effects.size(); ++i) {
      const auto [place, added] =
          started_.emplace(start.effects[i].variable, start.entries[0].data[i]);
      require(added, kNoSum);
    }
    read_decision(model);
    if (!steps_.empty() && std::holds_alternative<Gather>(steps_.front())) {
      ledger_.gather = &std::get<Gather>(steps_.front());
      steps_ = steps_.subspan(1);
    }
    for (const Step& step : std::views::reverse(steps_)) {
      if (const auto* sum = std::get_if<Sum>(&step)) {
        read(*sum);
      } else {
        require(std::holds_alternative<Table>(step), kNoSum);
        read(std::get<Table>(step));
      }
    }
    read_start();
    check_keys();
  }

  const Ledger& ledger() const { return ledger_; }

 private:
  template <typename Kind>
  const Kind* take_last() {
    const Kind* step = steps_.empty() ? nullptr : std::get_if<Kind>(&steps_.back());
    if (step != nullptr) steps_ = steps_.first(steps_.size() - 1);
    return step;
  }

  void read_decision(const Model& model) {
    std::vector<VariableId> outputs = {pipeline_.result};
    if (const auto* highest = take_last<Highest>()) {
      outputs = highest->scores;
      const auto* vote = take_last<Vote>();
      require((vote != nullptr) == (model.rule == Rule::kPairwise), kOtherRule);
      require(highest->lead.has_value() == (model.lead > 0), kOtherRule);
      if (vote != nullptr) {
        require(vote->tallies == outputs, kOtherRule);
        for (const VariableId tally : vote->tallies) {
          require(outputs.size() < Bits(1) << (bits_of(tally) - 1), kOtherRule);
          require(reserved_.insert(tally).second && !started_.contains(tally), kOtherRule);
        }
        outputs = vote->margins;
      }
      if (const auto lead = highest->lead) {
        require(reserved_.insert(*lead).second, kOtherRule);
        ledger_.lead = as_number(pipeline_.variables[*lead], started_[*lead]).get_si();
        started_.erase(*lead);
      }
      require(outputs.size() == score_count(model), "the tables have another number of scores");
      for (const VariableId id : outputs) require(pipeline_.variables[id].is_signed, kOtherRule);
    }
    require(model.labels.size() <= Bits(1) << bits_of(pipeline_.result), kOtherRule);
    ledger_.bits = bits_of(outputs.front());
    ledger_.start.resize(outputs.size());
    for (uint32_t i = 0; i < outputs.size(); ++i) flow(outputs[i], i);
  }

  void flow(VariableId variable, uint32_t output) {
    require(!flows_into_[variable] && !reserved_.contains(variable), kNoSum);
    require(bits_of(variable) == ledger_.bits, kNoSum);
    flows_into_[variable] = output;
  }

  void read(const Sum& sum) {
    for (size_t i = sum.targets.size(); i-- > 0;) {
      require(flows_into_[sum.targets[i]] && !overwritten_.contains(sum.targets[i]), kNoSum);
      flow(sum.sources[i], *flows_into_[sum.targets[i]]);
    }
  }

  void read(const Table& table) {
    Account account{&table};
    for (const auto [variable, op] : std::views::reverse(table.effects)) {
      // A table that overwrites a variable must be the first to write it, but for the start.
      require(!overwritten_.contains(variable) && !reserved_.contains(variable), kNoSum);
      if (op == Op::kSet) overwritten_.insert(variable);
    }
    for (const auto [variable, op] : table.effects) {
      if (!flows_into_[variable]) {
        require(op != Op::kAdd && !started_.contains(variable), kNoSum);
        continue;
      }
      require(op != Op::kOr, kNoSum);
      account.outputs.push_back(*flows_into_[variable]);
      const auto started = started_.find(variable);
      const bool replaces = op == Op::kSet && started != started_.end();
      account.replaced.push_back(replaces ? started->second.get_ui() : 0);
    }
    if (account.outputs.empty()) return ledger_.coders.push_back(&table);
    require(account.outputs.size() == table.effects.size() && ledger_.coders.empty(), kNoSum);
    ledger_.accounts.push_back(std::move(account));
  }

  void read_start() {
    for (const auto& [variable, value] : started_) {
      require(flows_into_[variable].has_value(), kNoSum);
      ledger_.start[*flows_into_[variable]] += value.get_ui();
    }
  }

  // No table may look at a score, or the sum would not be one of independent terms.
  void check_keys() const {
    const auto is_plain = [&](VariableId id) {
      return !flows_into_[id] && !reserved_.contains(id);
    };
    require(ledger_.gather == nullptr || is_plain(ledger_.gather->target), kNoSum);
    for (const Table* table : tables_of(pipeline_)) {
      for (const Key& key : table->keys) require(is_plain(key.slice.variable), kNoSum);
    }
  }

  int bits_of(VariableId id) const { return pipeline_.variables[id].bits; }

  const Pipeline& pipeline_;
  std::span<const Step> steps_;  // Those not yet read.
  std::vector<std::optional<uint32_t>> flows_into_;
  std::map<VariableId, Bits> started_;
  std::set<VariableId> overwritten_;
  std::set<VariableId> reserved_;  // The decision's own variables.
  Ledger ledger_;
};

}  // namespace

void Account::add(const Entry& entry, Amounts& amounts) const {
  for (size_t i = 0; i < outputs.size(); ++i) {
    amounts[outputs[i]] += entry.data[i].get_ui() - replaced[i];
  }
}

Ledger read_ledger(const Pipeline& pipeline, const Model& model) {
  return Reader(pipeline, model).ledger();
}

}  // namespace offramp
