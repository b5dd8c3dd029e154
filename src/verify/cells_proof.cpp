// A table for each score, keyed on all features. The table must give 1 just where its class wins,
// or its hyperplane is above zero. The walk halves the box of inputs a key bit at a time, until the
// table has one value in it and bounds on the model's scores agree; a single row is evaluated.

#include <algorithm>
#include <cmath>

#include "model/evaluate.h"
#include "pipeline/interpret.h"
#include "support/parallel.h"
#include "verify/proof.h"

namespace offramp {
namespace {

constexpr size_t kMostBoxes = 50'000'000;
constexpr size_t kMostFaults = 1000;
constexpr long double kRounding = 2e-14;  // Of the reference's doubles, as a share of their size.

class CellWalk {
 public:
  CellWalk(const Model& model, const Pipeline& pipeline, const Ledger& ledger, uint32_t score)
      : model_(model),
        polynomial_(std::get<Polynomial>(model.form)),
        pipeline_(pipeline),
        ledger_(ledger),
        score_(score) {
    for (size_t i = 0; i < pipeline.inputs.size(); ++i) {
      box_.push_back({0, ones(pipeline.variables[i].bits).get_ui()});
    }
    for (const Account& account : ledger.accounts) {
      if (std::ranges::count(account.outputs, score) == 0) continue;
      const auto& keys = account.table->keys;
      if (account_ != nullptr || keys.size() != 1 || keys[0].match == Match::kRange ||
          keys[0].slice != whole(pipeline, ledger.gather->target)) {
        throw Unprovable("table {} is not its score's one table of all features",
                         account.table->name);
      }
      account_ = &account;
    }
  }

  // A box in which the table is wrong, if there is one.
  std::optional<Region> find_fault() {
    std::vector<const Entry*> entries;
    if (account_ != nullptr) {
      for (const Entry& entry : account_->table->entries) entries.push_back(&entry);
    }
    walk(ledger_.gather->parts.size(), entries);
    return fault_;
  }

 private:
  // `entries` agree with the key but for its lowest `free_bits`. Returns whether to go on.
  bool walk(size_t free_bits, std::span<const Entry* const> entries) {
    if (++boxes_ > kMostBoxes) throw Unprovable("the proof needs more than {} boxes", kMostBoxes);
    if (entries.empty() || mpz_scan1(entries[0]->patterns[0].extent.get_mpz_t(), 0) >= free_bits) {
      Amounts amounts = ledger_.start;
      if (!entries.empty()) account_->add(*entries[0], amounts);
      const int64_t value = ledger_.as_signed(amounts[score_]);
      if (value != 0 && value != 1) return note_fault();
      if (free_bits == 0) return wins_at_corner() == (value == 1) || note_fault();
      if (is_certain(value == 1)) return true;
      entries = entries.first(std::min<size_t>(entries.size(), 1));
    }

    const auto& parts = ledger_.gather->parts;
    const size_t bit = free_bits - 1;
    Interval& side = box_[parts[parts.size() - free_bits].variable];
    const Interval before = side;
    const uint64_t middle = before.first + (before.last - before.first) / 2;
    for (const int half : {0, 1}) {
      side = half == 0 ? Interval{before.first, middle} : Interval{middle + 1, before.last};
      std::vector<const Entry*> agreeing;
      std::ranges::copy_if(entries, std::back_inserter(agreeing), [&](const Entry* entry) {
        const auto& [value, mask] = entry->patterns[0];
        return mpz_tstbit(mask.get_mpz_t(), bit) == 0 || mpz_tstbit(value.get_mpz_t(), bit) == half;
      });
      if (!walk(bit, agreeing)) return false;
    }
    side = before;
    return true;
  }

  // A wrong entry may still give the right class, as where a tie goes to it. So the walk goes on
  // for a while, to find one that does not.
  bool note_fault() {
    const std::vector<double> row = corner();
    const std::vector<uint64_t> keys(row.begin(), row.end());
    const bool shows = interpret(pipeline_, keys).result != predict(model_, row);
    if (shows || !fault_) {
      fault_.emplace();
      for (const Interval& side : box_) fault_->push_back({side});
    }
    return !shows && ++faults_ < kMostFaults;
  }

  std::vector<double> corner() const {
    std::vector<double> row;
    row.reserve(box_.size());
    for (const Interval& side : box_) row.push_back(static_cast<double>(side.first));
    return row;
  }

  bool wins_at_corner() const {
    const std::vector<double> all = scores(model_, corner());
    return model_.rule == Rule::kPairwise ? all[score_] > 0 : decide(model_, all) == score_;
  }

  bool is_certain(bool wins) const {
    if (model_.rule == Rule::kPairwise) {
      return wins ? always_above(score_, std::nullopt) : always_above(std::nullopt, score_);
    }
    for (uint32_t rival = 0; rival < polynomial_.bias.size(); ++rival) {
      if (rival == score_) continue;
      if (wins ? !always_above(score_, rival) : always_above(rival, score_)) return !wins;
    }
    return wins;
  }

  // No score stands for zero.
  bool always_above(std::optional<uint32_t> upper, std::optional<uint32_t> lower) const {
    const auto bias = [&](auto score) -> long double {
      return score ? polynomial_.bias[*score] : 0;
    };
    long double least = bias(upper) - bias(lower);
    long double size = std::abs(bias(upper)) + std::abs(bias(lower));
    for (size_t i = 0; i < box_.size(); ++i) {
      const Term up = upper ? polynomial_.terms[*upper][i] : Term{};
      const Term down = lower ? polynomial_.terms[*lower][i] : Term{};
      const auto gap = [&](long double x) { return up.at(x) - down.at(x); };
      const long double first = box_[i].first;
      const long double last = box_[i].last;
      long double lowest = std::min(gap(first), gap(last));
      // A parabola that opens upwards may dip between the ends.
      const long double curve = static_cast<long double>(up.square) - down.square;
      if (curve > 0 && last > first) {
        const long double chord = (gap(last) - gap(first)) / (last - first);
        const long double bottom = (first + last - chord / curve) / 2;
        lowest = std::min(lowest, gap(std::clamp(bottom, first, last)));
      }
      least += lowest;
      for (const long double x : {first, last}) size += std::abs(up.at(x)) + std::abs(down.at(x));
    }
    return least > kRounding * size;
  }

  const Model& model_;
  const Polynomial& polynomial_;
  const Pipeline& pipeline_;
  const Ledger& ledger_;
  uint32_t score_;
  const Account* account_ = nullptr;
  std::vector<Interval> box_;
  size_t boxes_ = 0;
  std::optional<Region> fault_;
  size_t faults_ = 0;
};

// The key must hold each bit of each input once, an input's higher bits first.
void check_gather(const Pipeline& pipeline, const Gather& gather) {
  std::vector<int> unseen;
  for (size_t i = 0; i < pipeline.inputs.size(); ++i) unseen.push_back(pipeline.variables[i].bits);
  const auto is_next = [&](const Slice& part) {
    return part.variable < unseen.size() && part.bits == 1 && part.low == --unseen[part.variable];
  };
  if (!std::ranges::all_of(gather.parts, is_next) || std::ranges::max(unseen) > 0) {
    throw Unprovable("the key does not interleave the features");
  }
}

}  // namespace

Proof prove_cells(const Model& model, const Pipeline& pipeline, const Ledger& ledger) {
  check_gather(pipeline, *ledger.gather);
  if (ledger.lead) throw Unprovable("tables of all features keep no scores to take a lead from");
  std::vector<std::optional<Region>> faults(ledger.start.size());
  parallel_for(faults.size(), [&](size_t score) {
    faults[score] = CellWalk(model, pipeline, ledger, score).find_fault();
  });
  Proof proof;
  for (size_t score = 0; score < faults.size(); ++score) {
    if (!faults[score]) continue;
    proof.doubts.push_back(
        {fmt::format("the entries do not follow the model's score {}", score), *faults[score]});
  }
  return proof;
}

}  // namespace offramp
