#include "interpreter/first_match.h"

#include <algorithm>
#include <bit>

namespace offramp {
namespace {

// A wire, and the value that an entry wants it to have.
struct Literal {
  Wire wire = kTrue;
  bool value = true;
  size_t uses = 0;  // How many of the table's entries look at this bit of the key.
};

class Matcher {
 public:
  Matcher(CircuitBuilder& builder, const Table& table, std::span<const Word> keys)
      : builder_(builder), table_(table), keys_(keys) {
    for (size_t k = 0; k < keys.size(); ++k) {
      std::vector<size_t>& uses = uses_.emplace_back(keys[k].size());
      if (table.keys[k].match == Match::kRange) continue;
      for (const Entry& entry : table.entries) {
        for_each_one(entry.patterns[k].extent, [&](size_t bit) { ++uses[bit]; });
      }
    }
  }

  struct Found {
    Wire any;
    Choice first;
  };

  // Halving costs two gates an entry. The later part is a power of two, which keeps codes dense.
  Found among(size_t begin, size_t end) {
    if (end - begin == 1) return {matches(begin), sole_choice(begin)};
    const size_t middle = end - std::bit_floor(end - begin - 1);
    Found early = among(begin, middle);
    Found late = among(middle, end);
    return {builder_.either(early.any, late.any),
            choose(builder_, early.any, std::move(early.first), std::move(late.first))};
  }

 private:
  Wire matches(size_t entry) {
    if (entry == table_.entries.size()) return kTrue;
    literals_.clear();
    for (size_t k = 0; k < keys_.size(); ++k) add_literals(k, table_.entries[entry].patterns[k]);
    // With the most used bits first, entries share the gates of the path that they share.
    std::ranges::sort(literals_, std::greater(),
                      [](const Literal& literal) { return std::pair(literal.uses, literal.wire); });
    Wire all = kTrue;
    for (const Literal& literal : literals_) {
      all = literal.value ? builder_.select(literal.wire, all, kFalse)
                          : builder_.select(literal.wire, kFalse, all);
    }
    return all;
  }

  void add_literals(size_t k, const Pattern& pattern) {
    if (table_.keys[k].match == Match::kRange) {
      literals_.push_back({compare(keys_[k], pattern.value, kTrue), true});
      literals_.push_back({compare(keys_[k], pattern.extent, kFalse), false});
      return;
    }
    for_each_one(pattern.extent, [&](size_t bit) {
      const bool value = mpz_tstbit(pattern.value.get_mpz_t(), bit) != 0;
      literals_.push_back({keys_[k][bit], value, uses_[k][bit]});
    });
  }

  // Whether a key of any width is above `limit`.
  Wire compare(const Word& key, const Bits& limit, Wire if_equal) {
    Wire above = if_equal;
    for (size_t bit = 0; bit < key.size(); ++bit) {
      above = mpz_tstbit(limit.get_mpz_t(), bit) != 0 ? builder_.select(key[bit], above, kFalse)
                                                      : builder_.either(key[bit], above);
    }
    return above;
  }

  CircuitBuilder& builder_;
  const Table& table_;
  std::span<const Word> keys_;
  std::vector<std::vector<size_t>> uses_;
  std::vector<Literal> literals_;
};

}  // namespace

Choice first_match(CircuitBuilder& builder, const Table& table, std::span<const Word> keys) {
  return Matcher(builder, table, keys).among(0, table.entries.size() + 1).first;
}

}  // namespace offramp
