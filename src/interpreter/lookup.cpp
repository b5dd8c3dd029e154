#include "interpreter/lookup.h"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>
#include <utility>

#include "interpreter/first_match.h"

namespace offramp {
namespace {

constexpr size_t kDenseKeyBits = 10;

struct Stretch {
  uint64_t first = 0;
  uint64_t last = 0;
};

// The values of the joined keys that an entry matches, if they have no gap.
std::optional<Stretch> stretch_of(const Table& table, const Entry& entry) {
  Stretch whole;
  for (size_t k = 0; k < table.keys.size(); ++k) {
    const int bits = table.keys[k].slice.bits;
    const uint64_t all = ~uint64_t{0} >> (64 - bits);
    const uint64_t first = entry.patterns[k].value.get_ui();
    uint64_t last = entry.patterns[k].extent.get_ui();
    if (table.keys[k].match != Match::kRange) {
      const uint64_t ignored = all & ~last;
      if ((ignored & (ignored + 1)) != 0) return std::nullopt;
      last = first | ignored;
    }
    if (first > last || (whole.first != whole.last && last - first != all)) return std::nullopt;
    whole = {whole.first << (bits - 1) << 1 | first, whole.last << (bits - 1) << 1 | last};
  }
  return whole;
}

// The entry that wins from each key on, if every entry is a stretch. Earlier ones paint over later.
std::optional<std::map<uint64_t, uint32_t>> winners_of(const Table& table) {
  if (key_bits(table) > 64) return std::nullopt;
  std::map<uint64_t, uint32_t> winners = {{0, table.entries.size()}};
  for (size_t i = table.entries.size(); i-- > 0;) {
    const std::optional<Stretch> stretch = stretch_of(table, table.entries[i]);
    if (!stretch) return std::nullopt;
    auto after = winners.upper_bound(stretch->last);
    if (stretch->last != UINT64_MAX) {
      after = winners.try_emplace(after, stretch->last + 1, std::prev(after)->second);
    }
    winners.erase(winners.lower_bound(stretch->first), after);
    winners.emplace_hint(after, stretch->first, i);
  }
  return winners;
}

}  // namespace

Lookup::Lookup(CircuitBuilder& builder, const Table& table, std::span<const Word> keys)
    : builder_(builder) {
  if (const auto winners = winners_of(table)) {
    for (const Word& key : std::views::reverse(keys)) {
      key_.insert(key_.end(), key.begin(), key.end());
    }
    key_is_dense_ = key_.size() <= kDenseKeyBits;
    for (const auto& [start, entry] : *winners) {
      if (std::cmp_less_equal(std::bit_width(start), key_.size())) runs_.push_back({start, entry});
    }
  } else {
    Choice first = first_match(builder, table, keys);
    key_ = std::move(first.code);
    key_is_dense_ = true;
    for (const uint32_t entry : first.items) runs_.push_back({runs_.size(), entry});
  }
  comparator_.emplace(builder, key_);
}

Choice Lookup::entry() {
  if (!key_is_dense_) return choose_among(runs_);
  Choice choice{key_, {}};
  uint32_t entry = 0;
  for (const Run& run : runs_) {
    choice.items.resize(run.start, entry);
    entry = run.entry;
  }
  choice.items.resize(size_t{1} << key_.size(), entry);
  return choice;
}

Choice Lookup::choose_among(std::span<const Run> runs) {
  if (runs.size() == 1) return sole_choice(runs.front().entry);
  const size_t middle = std::bit_floor(runs.size() - 1);
  Choice low = choose_among(runs.first(middle));
  Choice high = choose_among(runs.subspan(middle));
  return choose(builder_, comparator_->at_least(runs[middle].start), std::move(high),
                std::move(low));
}

Word Lookup::value(int bits, const std::function<const Bits&(uint32_t entry)>& of_entry) {
  Word word(bits, kFalse);
  const Bits zero;
  const Bits* before = &zero;
  Bits changes;
  for (const Run& run : runs_) {
    const Bits& value = of_entry(run.entry);
    changes = value ^ *before;
    for_each_one(changes, [&](size_t bit) {
      const Wire now = mpz_tstbit(value.get_mpz_t(), bit) != 0 ? kTrue : kFalse;
      word[bit] = builder_.select(comparator_->at_least(run.start), now, word[bit]);
    });
    before = &value;
  }
  return word;
}

}  // namespace offramp
