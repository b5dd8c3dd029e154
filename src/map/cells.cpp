#include "map/cells.h"

#include <algorithm>
#include <cmath>

#include "map/cover.h"
#include "map/program.h"
#include "model/evaluate.h"
#include "support/error.h"

namespace offramp {
namespace {

// Room for the rounding of doubles, as a share of the terms' size.
constexpr double kSlack = 1e-13;

struct Bounds {
  double low = 0;
  double high = 0;
};

// Grows the trie that says where one score wins, or is above zero if scores are pairwise.
class Refiner {
 public:
  Refiner(const Model& model, const Gather& gather, const std::vector<int>& bits, uint32_t score,
          size_t& cells_left)
      : model_(model),
        polynomial_(std::get<Polynomial>(model.form)),
        gather_(gather),
        score_(score),
        cells_left_(cells_left) {
    for (const int width : bits) box_.push_back({0, std::ldexp(1.0, width) - 1});
  }

  // Empty if it runs out of cells.
  std::vector<Node> trie() {
    grow(0);
    return cells_left_ > 0 ? std::move(nodes_) : std::vector<Node>();
  }

 private:
  uint32_t grow(size_t depth) {
    const auto at = static_cast<uint32_t>(nodes_.size());
    nodes_.emplace_back();
    if (cells_left_ == 0) return at;
    --cells_left_;
    if (const auto verdict = depth == gather_.parts.size() ? at_point() : throughout()) {
      nodes_[at].index = *verdict ? 1 : 0;
      return at;
    }
    const Slice bit = gather_.parts[depth];
    Bounds& side = box_[bit.variable];
    const Bounds before = side;
    const double middle = before.low + std::ldexp(1.0, bit.low);
    side = {before.low, middle - 1};
    const uint32_t zero = grow(depth + 1);
    side = {middle, before.high};
    const uint32_t one = grow(depth + 1);
    side = before;
    nodes_[at] = {0, zero, one};
    return at;
  }

  std::optional<bool> at_point() const {
    std::vector<double> row;
    for (const Bounds& side : box_) row.push_back(side.low);
    return model_.rule == Rule::kHighest ? predict(model_, row) == score_
                                         : scores(model_, row)[score_] > 0;
  }

  std::optional<bool> throughout() const {
    if (model_.rule == Rule::kPairwise) return leads(std::nullopt);
    std::optional<bool> wins = true;
    for (uint32_t rival = 0; rival < polynomial_.bias.size(); ++rival) {
      if (rival == score_) continue;
      const std::optional<bool> ahead = leads(rival);
      if (ahead == false) return false;
      if (!ahead) wins.reset();
    }
    return wins;
  }

  // Whether the score is above a rival's, or above zero, if that is so or not so in the whole box.
  // Each feature's term takes its extremes apart from the others.
  std::optional<bool> leads(std::optional<uint32_t> rival) const {
    const double bias = polynomial_.bias[score_] - (rival ? polynomial_.bias[*rival] : 0);
    Bounds sum{bias, bias};
    double size = std::abs(polynomial_.bias[score_]) + std::abs(bias);
    for (size_t i = 0; i < box_.size(); ++i) {
      const Term& own = polynomial_.terms[score_][i];
      const Term other = rival ? polynomial_.terms[*rival][i] : Term{};
      const auto gap = [&](double x) {
        size += std::abs(own.at(x)) + std::abs(other.at(x));
        return own.at(x) - other.at(x);
      };
      const auto slope_at_zero = [](const Term& t) { return t.linear - 2 * t.square * t.centre; };
      const double curve = own.square - other.square;
      const double turn =
          curve == 0 ? 0 : (slope_at_zero(other) - slope_at_zero(own)) / (2 * curve);
      const auto [low, high] = std::minmax(
          {gap(box_[i].low), gap(box_[i].high), gap(std::clamp(turn, box_[i].low, box_[i].high))});
      sum = {sum.low + low, sum.high + high};
    }
    if (sum.low > kSlack * size) return true;
    if (sum.high < -kSlack * size) return false;
    return std::nullopt;
  }

  const Model& model_;
  const Polynomial& polynomial_;
  const Gather& gather_;
  uint32_t score_;
  size_t& cells_left_;
  std::vector<Bounds> box_;
  std::vector<Node> nodes_;
};

}  // namespace

void plan_cells(Pipeline& pipeline, const Model& model, const MapOptions& options) {
  if (options.match == Match::kExact || options.match == Match::kRange) {
    throw Error("--mapping per-class matches prefixes; use --match lpm or ternary");
  }
  if (model.lead > 0) throw Error("--mapping per-class keeps no scores, so it has no confidence");
  Gather gather;
  for (int bit = 31; bit >= 0; --bit) {
    for (VariableId input = 0; input < pipeline.inputs.size(); ++input) {
      if (bit < pipeline.variables[input].bits) gather.parts.push_back({input, bit, 1});
    }
  }
  gather.target = add_variable(pipeline, "interleaved", static_cast<int>(gather.parts.size()));
  pipeline.steps.emplace_back(gather);

  const std::vector<VariableId> scores = add_scores(pipeline, model, 8);
  for (const VariableId score : scores) {
    pipeline.steps.emplace_back(Table{
        .name = pipeline.variables[score].name,
        .purpose = model.rule == Rule::kHighest
                       ? "Gives 1 where this class wins, and otherwise 0."
                       : "Gives 1 on the first class's side of a hyperplane.",
        .keys = {{whole(pipeline, gather.target), options.match.value_or(Match::kLpm)}},
        .effects = {{score, Op::kSet}},
    });
  }
  add_decision(pipeline, model, scores);
}

void fill_cells(Pipeline& pipeline, const Model& model, size_t max_entries) {
  const auto& gather = std::get<Gather>(pipeline.steps[1]);
  const auto scores = score_indices(pipeline);
  // A boundary takes some four cells of the trie for each entry that it leaves.
  size_t cells_left = 4 * max_entries + 64;
  std::vector<std::vector<Node>> tries;
  for (uint32_t score = 0; score < score_count(model); ++score) {
    tries.push_back(Refiner(model, gather, *field_bits(model), score, cells_left).trie());
    if (tries.back().empty()) {
      throw Refusal(
          "--mapping per-class would pass {} entries on a key of {} bits; --mapping per-feature "
          "fits and is exact, or else use fewer or narrower fields",
          max_entries, gather.parts.size());
    }
  }

  std::vector<int64_t> start(tries.size());
  for (Table* table : tables_of(pipeline)) {
    if (table->keys.empty()) continue;
    const uint32_t score = scores[table->effects[0].variable].value();
    Cover cover = cover_trie(tries[score], key_bits(*table));
    start[score] = cover.otherwise;
    for (auto& [pattern, value] : cover.entries) {
      table->entries.push_back({{std::move(pattern)}, {value}});
    }
  }
  set_start(pipeline, model, start);
}

}  // namespace offramp
