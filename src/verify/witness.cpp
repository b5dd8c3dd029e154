#include "verify/witness.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "model/evaluate.h"
#include "packet/fields.h"
#include "pipeline/inputs.h"
#include "pipeline/interpret.h"
#include "pipeline/size.h"

namespace offramp {
namespace {

constexpr size_t kMostDoubts = 64;
constexpr size_t kClimbSteps = 400;
constexpr size_t kRounds = 4000;
// The search gives up after about this many entries and tree nodes: some seconds.
constexpr size_t kEffort = 600'000'000;

using Keys = std::vector<uint64_t>;

class Search {
 public:
  Search(const Model& model, const Pipeline& pipeline)
      : model_(model), pipeline_(pipeline), names_(pipeline.inputs) {
    for (size_t i = 0; i < names_.size(); ++i)
      lasts_.push_back(ones(pipeline.variables[i].bits).get_ui());
    // A model that was swapped in may have features that the tables lack.
    for (const Feature& feature : model.features) {
      places_.push_back(std::ranges::find(names_, feature.name) - names_.begin());
      if (places_.back() < names_.size()) continue;
      const Field* field = pipeline.source == Source::kPacket ? find_field(feature.name) : nullptr;
      names_.push_back(feature.name);
      lasts_.push_back(field != nullptr ? field->largest() : lasts_.front());
    }
    landmarks_.resize(names_.size(), {key_of(pipeline.source, 0)});
    if (const auto* forest = std::get_if<Forest>(&model.form); forest && model.layers.empty()) {
      model_cost_ += 16 * forest->trees.size();
      for (const Test& test : forest->tests) {
        for (const double cut : test.cuts) {
          const double near =
              pipeline.source == Source::kPacket ? std::clamp(cut, 0.0, 0x1p32) : cut;
          landmarks_[places_[test.feature]].push_back(key_of(pipeline.source, near));
        }
      }
    }
  }

  bool is_spent() const { return effort_ > kEffort; }

  std::optional<Witness> attempt(const Doubt& doubt) {
    Keys keys(names_.size());
    for (size_t i = 0; i < keys.size(); ++i) keys[i] = draw(doubt.region, i, keys[i]);
    if (!doubt.shift.empty()) climb(doubt, keys);
    return confirm(keys);
  }

 private:
  // Moves one input at a time towards a row whose class the doubt's shift would change.
  void climb(const Doubt& doubt, Keys& keys) {
    double nearest = distance(keys, doubt.shift);
    for (size_t step = 0; step < kClimbSteps && nearest >= 0; ++step) {
      const size_t input = random_() % keys.size();
      const uint64_t before = std::exchange(keys[input], draw(doubt.region, input, keys[input]));
      if (const double now = distance(keys, doubt.shift); now <= nearest) {
        nearest = now;
      } else {
        keys[input] = before;
      }
    }
  }

  // How far the shift is from changing the class; negative if it does.
  double distance(const Keys& keys, std::span<const double> shift) {
    effort_ += model_cost_;
    std::vector<double> all = scores(model_, row_of(keys));
    const uint32_t right = decide(model_, all);
    const size_t best = std::ranges::max_element(all) - all.begin();
    for (size_t i = 0; i < all.size(); ++i) all[i] += shift[i];
    if (decide(model_, all) != right) return -1;
    double gap = HUGE_VAL;
    for (size_t i = 0; i < all.size(); ++i) {
      if (model_.rule == Rule::kPairwise) {
        if (shift[i] != 0) gap = std::min(gap, std::abs(all[i] - shift[i] / 2));
      } else if (i != best) {
        gap = std::min(gap, std::abs(all[best] - all[i] - model_.lead));
      }
    }
    return gap;
  }

  // A key in the region: by a threshold of the model, near the present one, or of any size.
  uint64_t draw(const Region& region, size_t input, uint64_t present) {
    const uint64_t stride =
        (random_() & lasts_[input]) >> random_() % std::bit_width(lasts_[input]);
    uint64_t key = stride;
    switch (random_() % 4) {
      case 0:
        key = pick(landmarks_[input]) + random_() % 2;
        break;
      case 1:
        key = random_() % 2 == 0 ? present + stride : present - std::min(present, stride);
        break;
      case 2:
        key = landmarks_[input].front();
        break;
      default:
        break;
    }
    key = std::min(key, lasts_[input]);
    if (input >= region.size() || region[input].empty()) return key;
    const auto holder = std::ranges::lower_bound(region[input], key, {}, &Interval::last);
    const Interval interval = holder == region[input].end() ? pick(region[input]) : *holder;
    return std::clamp(key, interval.first, interval.last);
  }

  template <typename Item>
  const Item& pick(const std::vector<Item>& items) {
    return items[random_() % items.size()];
  }

  std::vector<double> row_of(const Keys& keys) const {
    std::vector<double> row;
    row.reserve(places_.size());
    for (const size_t place : places_) row.push_back(value_of(pipeline_.source, keys[place]));
    return row;
  }

  std::optional<Witness> confirm(const Keys& keys) {
    effort_ += tables_cost_;
    const uint32_t result =
        interpret(pipeline_, std::span(keys).first(pipeline_.inputs.size())).result;
    Witness witness{names_,
                    {},
                    model_.labels[predict(model_, row_of(keys))],
                    result < pipeline_.labels.size() ? pipeline_.labels[result]
                                                     : fmt::format("no class ({})", result)};
    if (witness.model_label == witness.tables_label) return std::nullopt;
    for (const uint64_t key : keys) witness.values.push_back(value_of(pipeline_.source, key));
    return witness;
  }

  const Model& model_;
  const Pipeline& pipeline_;
  std::vector<std::string> names_;
  Keys lasts_;
  std::vector<size_t> places_;  // Of the model's features among the names.
  std::vector<Keys> landmarks_;
  size_t model_cost_ = 64;
  size_t tables_cost_ = 2 * size_of(pipeline_).entries + 1024;
  size_t effort_ = 0;
  std::mt19937_64 random_{1};  // The same witness each time.
};

}  // namespace

std::optional<Witness> find_witness(const Model& model, const Pipeline& pipeline,
                                    std::span<const Doubt> doubts) {
  Search search(model, pipeline);
  doubts = doubts.first(std::min(doubts.size(), kMostDoubts));
  for (size_t round = 0; round < kRounds && !search.is_spent(); ++round) {
    for (const Doubt& doubt : doubts) {
      if (auto witness = search.attempt(doubt)) return witness;
    }
    for (int i = 0; i < 16; ++i) {
      if (auto witness = search.attempt({})) return witness;
    }
  }
  return std::nullopt;
}

}  // namespace offramp
