// Linear and quadratic scores. A function of two nibbles, T(a, b), is T(0, 0), plus a part for a
// alone, a part for b alone, and a part for the pair. A quadratic in x splits in the same way over
// the nibbles of x. So the tables and the model can be compared part by part, and the largest
// errors of the parts add up to a bound for every input, however wide the fields.

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "model/fixed_point.h"
#include "verify/proof.h"

namespace offramp {
namespace {

constexpr int kDigits = 16;
// One changed entry can spoil several values of a part, and the worst need not change a class.
constexpr size_t kDoubtsPerPart = 4;

// Two nibbles of an input, by the place of their lowest bit; the same twice for one alone.
struct Part {
  VariableId input = 0;
  int high = 0;
  int low = 0;

  uint64_t key(uint64_t a, uint64_t b) const { return a << high | b << low; }
  auto operator<=>(const Part&) const = default;
};

// What the tables add for each value of each part, by the key that has only those nibbles.
using Parts = std::map<Part, std::map<uint64_t, Amounts>>;

bool matches(const Table& table, const Entry& entry, uint64_t input) {
  for (size_t i = 0; i < table.keys.size(); ++i) {
    const auto [slice, match] = table.keys[i];
    const uint64_t x = (input >> slice.low) % (uint64_t{1} << slice.bits);
    const uint64_t value = entry.patterns[i].value.get_ui();
    const uint64_t extent = entry.patterns[i].extent.get_ui();
    if (match == Match::kRange ? x < value || x > extent : (x & extent) != value) return false;
  }
  return true;
}

Part part_of(const Table& table, const Pipeline& pipeline) {
  const VariableId input = table.keys[0].slice.variable;
  std::set<int> nibbles;
  for (const Key& key : table.keys) {
    for (int bit = 0; bit < key.slice.bits; ++bit) nibbles.insert((key.slice.low + bit) / 4 * 4);
    if (key.slice.variable != input || input >= pipeline.inputs.size() || nibbles.size() > 2) {
      throw Unprovable("table {} is not keyed on two nibbles of one field", table.name);
    }
  }
  return {input, *nibbles.rbegin(), *nibbles.begin()};
}

void add(Amounts& total, const Amounts& amounts, int sign) {
  total.resize(amounts.size());
  for (size_t i = 0; i < total.size(); ++i) total[i] += sign * amounts[i];
}

void add_table(const Account& account, const Part& part, Amounts& constant, Parts& parts) {
  const auto at = [&](uint64_t key) {
    Amounts amounts(constant.size());
    const auto& entries = account.table->entries;
    const auto hit = std::ranges::find_if(
        entries, [&](const Entry& entry) { return matches(*account.table, entry, key); });
    if (hit != entries.end()) account.add(*hit, amounts);
    return amounts;
  };
  const Amounts zero = at(0);
  add(constant, zero, 1);
  std::map<uint64_t, Amounts> alone;
  for (const int place : std::set{part.high, part.low}) {
    for (uint64_t digit = 1; digit < kDigits; ++digit) {
      Amounts& own = alone[digit << place] = at(digit << place);
      add(own, zero, -1);
      add(parts[{part.input, place, place}][digit << place], own, 1);
    }
  }
  for (uint64_t a = 1; a < kDigits && part.high != part.low; ++a) {
    for (uint64_t b = 1; b < kDigits; ++b) {
      Amounts& pair = parts[part][part.key(a, b)];
      add(pair, at(part.key(a, b)), 1);
      for (const Amounts& rest : {zero, alone[part.key(a, 0)], alone[part.key(0, b)]}) {
        add(pair, rest, -1);
      }
    }
  }
}

// The inputs, up to `last`, in which a part has the nibbles of `key`.
Region region_of(const Part& part, uint64_t key, uint64_t last) {
  Region region(part.input + 1);
  for (uint64_t rest = 0; rest <= std::min<uint64_t>(last, 0xffff); ++rest) {
    if ((rest & part.key(0xf, 0xf)) == 0) region.back().push_back({rest | key, rest | key});
  }
  return region;
}

class Comparison {
 public:
  Comparison(const Polynomial& polynomial, const Pipeline& pipeline, const Ledger& ledger)
      : polynomial_(polynomial), pipeline_(pipeline), ledger_(ledger) {}

  void compare_constant(const Amounts& constant) {
    Doubt doubt{"the starting values are not the model's"};
    doubt.shift = errors(constant, [&](size_t score) {
      long double sum = polynomial_.bias[score];
      for (const Term& term : polynomial_.terms[score]) sum += term.at(0.0L);
      return sum;
    });
    error_ += size_of(doubt.shift);
    doubts_.push_back(std::move(doubt));
  }

  void compare(const Part& part, std::map<uint64_t, Amounts>& tables) {
    const uint64_t last = ones(pipeline_.variables[part.input].bits).get_ui();
    const bool pair = part.high != part.low;
    std::vector<std::pair<uint64_t, std::vector<double>>> shifts;
    for (uint64_t a = 1; a < kDigits && part.key(a, 0) <= last; ++a) {
      for (uint64_t b = pair ? 1 : 0; b < (pair ? kDigits : 1); ++b) {
        const long double x = part.key(a, 0);
        const long double y = part.key(0, b);
        std::vector<double> shift = errors(tables[part.key(a, b)], [&](size_t score) {
          const Term& term = polynomial_.terms[score][part.input];
          return pair ? 2 * x * y * term.square : term.at(x) - term.at(0.0L);
        });
        shifts.emplace_back(part.key(a, b), std::move(shift));
      }
    }
    std::ranges::stable_sort(shifts, std::greater(),
                             [](const auto& at) { return size_of(at.second); });
    if (!shifts.empty()) error_ += size_of(shifts.front().second);
    for (auto& [key, shift] : shifts | std::views::take(kDoubtsPerPart)) {
      Region region = size_of(shift) > tolerance_ / 64 ? region_of(part, key, last) : Region();
      doubts_.push_back(
          {"the entries do not give the model's terms for " + pipeline_.inputs[part.input],
           std::move(region), std::move(shift)});
    }
  }

  Proof proof() {
    if (error_ <= tolerance_) return {2 * error_};
    std::ranges::sort(doubts_, std::greater(), [](const Doubt& d) { return size_of(d.shift); });
    std::erase_if(doubts_, [&, least = size_of(doubts_[0].shift) / 64](const Doubt& doubt) {
      return size_of(doubt.shift) < least;
    });
    return {0, std::move(doubts_)};
  }

 private:
  static double size_of(std::span<const double> shift) {
    double size = 0;
    for (const double value : shift) size = std::max(size, std::abs(value));
    return size;
  }

  std::vector<double> errors(Amounts tables, const auto& exact) const {
    tables.resize(polynomial_.bias.size());
    std::vector<double> result;
    for (size_t score = 0; score < tables.size(); ++score) {
      const long double wanted = std::ldexp(exact(score), pipeline_.fraction_bits);
      const long double nearest = std::round(wanted);
      const auto off =
          ledger_.as_signed(tables[score] - static_cast<uint64_t>(static_cast<int64_t>(nearest)));
      result.push_back(
          static_cast<double>(std::ldexp(off + (nearest - wanted), -pipeline_.fraction_bits)));
    }
    return result;
  }

  const Polynomial& polynomial_;
  const Pipeline& pipeline_;
  const Ledger& ledger_;
  double tolerance_ = float_rounding(polynomial_);
  double error_ = 0;
  std::vector<Doubt> doubts_;
};

}  // namespace

Proof prove_sums(const Model& model, const Pipeline& pipeline, const Ledger& ledger) {
  const auto& polynomial = std::get<Polynomial>(model.form);
  std::vector<int> bits;
  for (size_t i = 0; i < pipeline.inputs.size(); ++i) bits.push_back(pipeline.variables[i].bits);
  // Sums may wrap around on the way, if the scores that they end as do not.
  const long double largest = reach(polynomial, bits) + float_rounding(polynomial);
  if (std::ldexp(largest, pipeline.fraction_bits) >= std::ldexp(1.0L, ledger.bits - 2)) {
    throw Unprovable("the model's scores overflow the tables' scale");
  }

  Amounts constant = ledger.start;
  Parts parts;
  for (const Account& account : ledger.accounts) {
    add_table(account, part_of(*account.table, pipeline), constant, parts);
  }
  Comparison comparison(polynomial, pipeline, ledger);
  comparison.compare_constant(constant);
  for (VariableId input = 0; input < bits.size(); ++input) {
    for (int high = 0; high < bits[input]; high += 4) {
      for (int low = 0; low <= high; low += 4) {
        comparison.compare({input, high, low}, parts[{input, high, low}]);
      }
    }
  }
  return comparison.proof();
}

}  // namespace offramp
