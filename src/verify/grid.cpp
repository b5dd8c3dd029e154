#include "verify/grid.h"

#include <algorithm>
#include <set>

#include "pipeline/inputs.h"

namespace offramp {
namespace {

constexpr size_t kMostBoxes = 256;

template <typename Visit>
void for_each_set_bit(const Bits& bits, const Visit& visit) {
  for (auto bit = mpz_scan1(bits.get_mpz_t(), 0); bit != ~mp_bitcnt_t{0};
       bit = mpz_scan1(bits.get_mpz_t(), bit + 1)) {
    visit(bit);
  }
}

// The effects of an axis's table that write one of `variables`.
std::vector<size_t> effects_on(const Axis& axis, const std::set<VariableId>& variables) {
  std::vector<size_t> effects;
  for (size_t i = 0; axis.table != nullptr && i < axis.table->effects.size(); ++i) {
    if (variables.contains(axis.table->effects[i].variable)) effects.push_back(i);
  }
  return effects;
}

// The atoms at which a segment starts.
std::vector<size_t> segment_starts(const Axis& axis, std::span<const size_t> effects,
                                   const std::set<uint64_t>& edges) {
  static const Bits kZero;
  const auto code = [&](size_t atom, size_t effect) -> const Bits& {
    return axis.hits[atom] != nullptr ? axis.hits[atom]->data[effect] : kZero;
  };
  std::vector<size_t> starts = {0};
  auto edge = edges.upper_bound(0);
  for (size_t atom = 1; atom < axis.firsts.size(); ++atom) {
    const bool at_edge = edge != edges.end() && *edge == axis.firsts[atom];
    if (at_edge) ++edge;
    const auto changes = [&](size_t effect) {
      return code(atom, effect) != code(atom - 1, effect);
    };
    if (at_edge || std::ranges::any_of(effects, changes)) starts.push_back(atom);
  }
  return starts;
}

void set_bit(Box& box, size_t first_word, size_t bit) {
  box[first_word + bit / 64] |= uint64_t{1} << bit % 64;
}

}  // namespace

Grid::Grid(const Pipeline& pipeline, std::span<const Axis> axes, std::span<const Test* const> tests,
           std::span<const Account* const> accounts)
    : source_(pipeline.source) {
  std::set<VariableId> codes;
  for (const Account* account : accounts) {
    for (const Key& key : account->table->keys) {
      if (key.match == Match::kRange || key.slice.variable < axes.size()) {
        throw Unprovable("table {} does not match code bits", account->table->name);
      }
      codes.insert(key.slice.variable);
    }
  }
  std::vector<std::set<uint64_t>> edges(axes.size());
  for (const Test* test : tests) {
    for (const uint64_t edge : edges_of(*test, pipeline)) edges[test->feature].insert(edge);
  }

  std::vector<std::vector<size_t>> starts;
  for (size_t i = 0; i < axes.size(); ++i) {
    starts.push_back(segment_starts(axes[i], effects_on(axes[i], codes), edges[i]));
    const size_t begin = everything_.size();
    everything_.resize(begin + (starts[i].size() + 63) / 64);
    axes_.push_back({.last = axes[i].last, .begin = begin, .end = everything_.size()});
  }
  for (size_t i = 0; i < axes.size(); ++i) {
    const std::vector<size_t> effects = effects_on(axes[i], codes);
    for (size_t segment = 0; segment < starts[i].size(); ++segment) {
      axes_[i].firsts.push_back(axes[i].firsts[starts[i][segment]]);
      set_bit(everything_, axes_[i].begin, segment);
      const Entry* hit = axes[i].hits[starts[i][segment]];
      if (hit == nullptr) continue;
      for (const size_t effect : effects) {
        const VariableId code = axes[i].table->effects[effect].variable;
        for_each_set_bit(hit->data[effect], [&](size_t bit) {
          Box& setters = setters_.try_emplace({code, bit}, everything_.size()).first->second;
          set_bit(setters, axes_[i].begin, segment);
        });
      }
    }
  }
}

Box Grid::side(Box box, const Test& test, bool left) const {
  const Segments& axis = axes_[test.feature];
  for (size_t segment = 0; segment < axis.firsts.size(); ++segment) {
    if (test.goes_left(value_of(source_, axis.firsts[segment])) != left) {
      box[axis.begin + segment / 64] &= ~(uint64_t{1} << segment % 64);
    }
  }
  return box;
}

std::vector<Box> Grid::matching(const Table& table, const Entry& entry) const {
  std::vector<Box> boxes = {everything_};
  const auto keep_clear = [&](const Box& setters) {
    for (Box& box : boxes) {
      for (size_t word = 0; word < box.size(); ++word) box[word] &= ~setters[word];
    }
  };
  // A bit is set if any feature sets it, so each feature that can gives a box.
  const auto keep_set = [&](const Box& setters) {
    std::vector<Box> kept;
    for (const Segments& axis : axes_) {
      const auto words = std::span(setters).subspan(axis.begin, axis.end - axis.begin);
      if (std::ranges::all_of(words, [](uint64_t word) { return word == 0; })) continue;
      for (Box box : boxes) {
        for (size_t word = axis.begin; word < axis.end; ++word) box[word] &= setters[word];
        kept.push_back(std::move(box));
      }
    }
    if (kept.size() > kMostBoxes) throw Unprovable("features share code bits of {}", table.name);
    boxes = std::move(kept);
  };

  for (size_t i = 0; i < table.keys.size(); ++i) {
    const Slice slice = table.keys[i].slice;
    const Pattern& pattern = entry.patterns[i];
    for_each_set_bit(pattern.extent, [&](size_t bit) {
      const bool set = mpz_tstbit(pattern.value.get_mpz_t(), bit) != 0;
      const auto setters = setters_.find({slice.variable, slice.low + bit});
      if (setters != setters_.end()) {
        set ? keep_set(setters->second) : keep_clear(setters->second);
      } else if (set) {
        boxes.clear();
      }
    });
  }
  return boxes;
}

bool Grid::overlap(const Box& a, const Box& b) const {
  return std::ranges::all_of(axes_, [&](const Segments& axis) {
    uint64_t common = 0;
    for (size_t word = axis.begin; word < axis.end; ++word) common |= a[word] & b[word];
    return common != 0;
  });
}

bool Grid::contains(const Box& outer, const Box& inner) {
  return std::ranges::equal(outer, inner, [](uint64_t a, uint64_t b) { return (b & ~a) == 0; });
}

std::vector<Box> Grid::cut(Box& box, const Box& other) const {
  std::vector<Box> rest;
  if (contains(other, box)) return rest;
  for (const Segments& axis : axes_) {
    Box outside = box;
    for (size_t word = axis.begin; word < axis.end; ++word) {
      outside[word] &= ~other[word];
      box[word] &= other[word];
    }
    if (!is_empty(outside)) rest.push_back(std::move(outside));
  }
  return rest;
}

Region Grid::region(const Box& box) const {
  Region region;
  for (const Segments& axis : axes_) {
    std::vector<Interval>& intervals = region.emplace_back();
    for (size_t i = 0; i < axis.firsts.size(); ++i) {
      if ((box[axis.begin + i / 64] >> i % 64 & 1) == 0) continue;
      intervals.push_back(
          {axis.firsts[i], i + 1 < axis.firsts.size() ? axis.firsts[i + 1] - 1 : axis.last});
    }
  }
  return region;
}

}  // namespace offramp
