#include "target/xdp/trie.h"

#include <algorithm>
#include <map>

#include "support/error.h"

namespace offramp {
namespace {

constexpr int kWidestDigit = 16;
constexpr size_t kMostNodesOfByteDigits = 4096;

// From `start` up to the next run's start, every key hits the same entry.
struct Run {
  Bits start;
  uint32_t entry = 0;
};

class Painter {
 public:
  Painter(const Table& table, int bits) : table_(table), all_(ones(bits)) {
    starts_[0] = table.entries.size();
    // The first entry wins, so it is painted last.
    for (size_t entry = table.entries.size(); entry-- > 0;) paint_entry(entry);
    starts_.erase(all_ + 1);
  }

  std::vector<Run> runs() const {
    std::vector<Run> runs;
    runs.reserve(starts_.size());
    for (const auto& [start, entry] : starts_) runs.push_back({start, entry});
    return runs;
  }

 private:
  void paint_entry(uint32_t entry) {
    const std::vector<Pattern>& patterns = table_.entries[entry].patterns;
    Pattern joined;
    for (size_t i = 0; i < patterns.size(); ++i) {
      const Key& key = table_.keys[i];
      if (key.match == Match::kRange) {
        if (patterns.size() > 1) refuse("a range beside another key");
        return paint(patterns[i].value, patterns[i].extent, entry);
      }
      joined.value = (joined.value << key.slice.bits) | patterns[i].value;
      joined.extent = (joined.extent << key.slice.bits) | patterns[i].extent;
    }
    paint_masked(joined, entry);
  }

  // The free bits at the low end make a run. Each setting of the other free bits makes another.
  void paint_masked(const Pattern& pattern, uint32_t entry) {
    const Bits free = all_ ^ pattern.extent;
    const Bits holes = free & (free + 1);
    const Bits tail = free ^ holes;
    if (mpz_popcount(holes.get_mpz_t()) > kWidestDigit) refuse("a wide mask that is no prefix");
    Bits setting;
    do {
      paint(pattern.value | setting, pattern.value | setting | tail, entry);
      setting = (setting - holes) & holes;
    } while (setting != 0);
  }

  void paint(const Bits& first, const Bits& last, uint32_t entry) {
    if (first > last) return;
    const Bits next = last + 1;
    const auto end = starts_.emplace(next, std::prev(starts_.upper_bound(next))->second).first;
    starts_.emplace_hint(starts_.erase(starts_.lower_bound(first), end), first, entry);
  }

  [[noreturn]] void refuse(std::string_view what) const {
    throw Refusal("table {} has {}, which XDP cannot match", table_.name, what);
  }

  const Table& table_;
  Bits all_;
  std::map<Bits, uint32_t> starts_;
};

std::vector<FieldBits> join_neighbours(std::span<const FieldBits> bits) {
  std::vector<FieldBits> parts;
  for (const FieldBits& bit : bits) {
    if (!parts.empty() && parts.back().field == bit.field && parts.back().low == bit.low + 1) {
      parts.back() = {bit.field, bit.low, parts.back().bits + 1};
    } else {
      parts.push_back(bit);
    }
  }
  return parts;
}

class Grower {
 public:
  Grower(std::span<const FieldBits> key, std::vector<Run> runs)
      : runs_(std::move(runs)), key_bits_(key.size()), digit_bits_(choose_digit_bits()) {
    for (size_t done = 0; done < key_bits_; done += digit_bits_) {
      const size_t bits = std::min(digit_bits_, key_bits_ - done);
      trie_.levels.push_back({.digit = join_neighbours(key.subspan(done, bits))});
    }
    node(0, 0, runs_.size() - 1);
  }

  Trie take() { return std::move(trie_); }

 private:
  // Each run can add a node to each level, so many runs call for small nodes.
  size_t choose_digit_bits() const {
    if (key_bits_ <= kWidestDigit) return key_bits_;
    return runs_.size() * key_bits_ / 8 <= kMostNodesOfByteDigits ? 8 : 4;
  }

  // The node for keys that begin in run `first` and end in run `last`.
  uint32_t node(size_t level, size_t first, size_t last) {
    if (level == trie_.levels.size()) return runs_[first].entry;
    if (first != last) return add_node(level, first, last);
    const std::pair decided(level, runs_[first].entry);
    if (!decided_.contains(decided)) decided_[decided] = add_node(level, first, last);
    return decided_[decided];
  }

  uint32_t add_node(size_t level, size_t run, size_t last) {
    const size_t left = key_bits_ - level * digit_bits_;
    const size_t below = left - std::min(left, digit_bits_);
    const size_t size = size_t{1} << (left - below);
    const auto next_digit = [&](size_t current) {
      if (current == last) return size;
      return Bits((runs_[current + 1].start >> below) & (size - 1)).get_ui();
    };

    // Children lie in other levels, so this node's cells stay together.
    std::vector<uint32_t>& cells = trie_.levels[level].cells;
    const size_t start = cells.size();
    if (start == 0) cells.reserve(size);
    while (cells.size() < start + size) {
      const size_t digit = cells.size() - start;
      if (const size_t end = next_digit(run); end > digit) {
        cells.resize(start + end, node(level + 1, run, run));
        continue;
      }
      if (mpz_divisible_2exp_p(runs_[run + 1].start.get_mpz_t(), below) != 0) ++run;
      const size_t first = run;
      while (next_digit(run) == digit) ++run;
      cells.push_back(node(level + 1, first, run));
    }
    return start / size;
  }

  std::vector<Run> runs_;
  size_t key_bits_;
  size_t digit_bits_;
  Trie trie_;
  std::map<std::pair<size_t, uint32_t>, uint32_t> decided_;
};

}  // namespace

Trie trie_of(const Table& table, std::span<const FieldBits> key) {
  return Grower(key, Painter(table, key.size()).runs()).take();
}

}  // namespace offramp
