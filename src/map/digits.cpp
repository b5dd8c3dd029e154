#include "map/digits.h"

#include <algorithm>
#include <map>

#include "map/program.h"
#include "model/fixed_point.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr int kNibble = 4;

bool is_quadratic(const Polynomial& polynomial) {
  return std::ranges::any_of(polynomial.terms, [](const auto& terms) {
    return std::ranges::any_of(terms, [](const Term& term) { return term.square != 0; });
  });
}

// The slices of a feature that each of its tables is keyed on.
std::vector<std::vector<Slice>> keys_for(Slice feature, bool quadratic, int digit_bits) {
  const int step = quadratic ? kNibble : digit_bits;
  if (feature.bits <= (quadratic ? 2 * kNibble : step)) return {{feature}};
  std::vector<Slice> digits;
  for (int low = (feature.bits - 1) / step * step; low >= 0; low -= step) {
    digits.push_back({feature.variable, low, std::min(step, feature.bits - low)});
  }
  std::vector<std::vector<Slice>> keys;
  for (size_t i = 0; i < digits.size(); ++i) {
    if (!quadratic) keys.push_back({digits[i]});
    for (size_t j = i + 1; quadratic && j < digits.size(); ++j)
      keys.push_back({digits[i], digits[j]});
  }
  return keys;
}

Table table_for(const Pipeline& pipeline, const std::vector<Slice>& slices, Match match) {
  Table table{.name = pipeline.variables[slices[0].variable].name,
              .purpose = slices.size() == 1 ? "Adds what these bits contribute to the scores."
                                            : "Adds what this pair of digits contributes."};
  for (const Slice& slice : slices) {
    if (slice != whole(pipeline, slice.variable)) {
      table.name += fmt::format("_{}_{}", slice.low + slice.bits - 1, slice.low);
    }
    // A table may have only one LPM key.
    table.keys.push_back({slice, &slice == &slices.back() ? match : Match::kExact});
  }
  table.capacity = size_t{1} << key_bits(table);
  return table;
}

// The share of a term that falls to one table: the product of its two digits, and those digits'
// own parts unless an earlier table has added them.
class Share {
 public:
  Share(const Term& term, const Table& table, uint64_t& added_bits) : term_(term) {
    for (const Key& key : table.keys) {
      const uint64_t bits = ones(key.slice.bits).get_ui() << key.slice.low;
      owns_.push_back((added_bits & bits) == 0);
      added_bits |= bits;
    }
  }

  // `digits` are in their places: 0x0a00, and not 0xa.
  long double at(std::span<const long double> digits) const {
    long double sum = digits.size() == 2 ? 2 * digits[0] * digits[1] * term_.square : 0;
    for (size_t i = 0; i < digits.size(); ++i) {
      if (owns_[i]) sum += term_.at(digits[i]) - term_.at(0.0L);
    }
    return sum;
  }

 private:
  Term term_;
  std::vector<bool> owns_;
};

void fill_table(const Pipeline& pipeline, Table& table, std::span<const Share> shares) {
  const FixedPoint fixed{pipeline.fraction_bits};
  for (uint64_t joined = 0; joined >> key_bits(table) == 0; ++joined) {
    Entry entry;
    std::vector<long double> digits;
    int below = key_bits(table);
    for (const Key& key : table.keys) {
      below -= key.slice.bits;
      const uint64_t digit = (joined >> below) % (uint64_t{1} << key.slice.bits);
      entry.patterns.push_back(only(key, digit));
      digits.push_back(digit << key.slice.low);
    }
    for (size_t i = 0; i < shares.size(); ++i) {
      entry.data.push_back(
          wrapped(pipeline, table.effects[i].variable, fixed(shares[i].at(digits))));
    }
    if (std::ranges::any_of(entry.data, [](const Bits& value) { return value != 0; })) {
      table.entries.push_back(std::move(entry));
    }
  }
}

}  // namespace

void plan_digits(Pipeline& pipeline, const Model& model, const MapOptions& options) {
  const bool quadratic = is_quadratic(std::get<Polynomial>(model.form));
  const std::vector<VariableId> scores = add_scores(pipeline, model, options.style.score_bits);
  const size_t together = options.mapping == Mapping::kPerFeature ? scores.size() : 1;
  for (VariableId input = 0; input < pipeline.inputs.size(); ++input) {
    for (const auto& slices :
         keys_for(whole(pipeline, input), quadratic, options.style.digit_bits)) {
      for (size_t first = 0; first < scores.size(); first += together) {
        Table table = table_for(pipeline, slices, options.match.value_or(Match::kExact));
        if (together < scores.size()) table.name += "_" + pipeline.variables[scores[first]].name;
        for (size_t i = 0; i < together; ++i)
          table.effects.push_back({scores[first + i], Op::kAdd});
        pipeline.steps.emplace_back(std::move(table));
      }
    }
  }
  add_decision(pipeline, model, scores);
}

void fill_digits(Pipeline& pipeline, const Model& model) {
  const auto& polynomial = std::get<Polynomial>(model.form);
  const int score_bits = pipeline.variables[start_table(pipeline).effects[0].variable].bits;
  const FixedPoint fixed = fixed_point_for(reach(polynomial, *field_bits(model)), score_bits);
  pipeline.fraction_bits = fixed.fraction_bits;

  const auto scores = score_indices(pipeline);
  std::map<std::pair<uint32_t, VariableId>, uint64_t> added_bits;  // By score and input.
  for (Table* table : tables_of(pipeline)) {
    if (table->keys.empty()) continue;
    const Slice first = table->keys[0].slice;
    const bool lone_digit = table->keys.size() == 1 && first != whole(pipeline, first.variable);
    std::vector<Share> shares;
    for (const Effect& effect : table->effects) {
      const uint32_t score = scores[effect.variable].value();
      const Term& term = polynomial.terms[score][first.variable];
      if (term.square != 0 && lone_digit)
        throw Refusal("it is linear, and this model is quadratic");
      shares.emplace_back(term, *table, added_bits[{score, first.variable}]);
    }
    fill_table(pipeline, *table, shares);
  }

  std::vector<int64_t> start;
  for (size_t score = 0; score < polynomial.bias.size(); ++score) {
    long double at_zero = polynomial.bias[score];
    for (const Term& term : polynomial.terms[score]) at_zero += term.at(0.0L);
    start.push_back(fixed(at_zero));
  }
  set_start(pipeline, model, start);
}

bool digits_are_exact(const Model& model, int score_bits) {
  const auto& polynomial = std::get<Polynomial>(model.form);
  const std::vector<int> bits = *field_bits(model);
  // The proof's bound counts each digit and each pair of digits, with a few roundings for each.
  size_t roundings = 1;
  for (const int width : bits) {
    const size_t nibbles = (width + kNibble - 1) / kNibble;
    roundings += 2 * nibbles * (is_quadratic(polynomial) ? nibbles : 1);
  }
  const double unit = fixed_point_for(reach(polynomial, bits), score_bits).unit();
  return static_cast<double>(roundings) * unit <= float_rounding(polynomial);
}

}  // namespace offramp
