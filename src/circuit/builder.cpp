#include "circuit/builder.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace offramp {
namespace {

// The maps take a hash's low bits, so those must depend on all of the key.
uint64_t mix(uint64_t key) {
  key = (key ^ key >> 32) * 0x9e3779b97f4a7c15;
  return key ^ key >> 32;
}

uint64_t largest_of(size_t bits) { return bits == 0 ? 0 : ~uint64_t{0} >> (64 - bits); }

constexpr size_t kMostPlacesPerOption = 3;

// The fewest gates: `when` is the top bit, and the shorter list repeats to fill its half, so the
// bits that it lacks do not matter.
Choice join_as_halves(CircuitBuilder& builder, Wire when, const Choice& then,
                      const Choice& otherwise, size_t half) {
  Choice joined;
  for (size_t bit = 0; size_t{1} << bit < half; ++bit) {
    const Wire high = (bit < then.code.size() ? then : otherwise).code[bit];
    const Wire low = (bit < otherwise.code.size() ? otherwise : then).code[bit];
    joined.code.push_back(builder.select(when, high, low));
  }
  joined.code.push_back(when);
  joined.items.reserve(2 * half);
  for (const Choice* side : {&otherwise, &then}) {
    const size_t mask = largest_of(side->code.size());
    for (size_t i = 0; i < half; ++i) {
      joined.items.push_back(side->items[std::min(i & mask, side->items.size() - 1)]);
    }
  }
  return joined;
}

// The fewest places: the shorter list goes after the longer, aligned so that codes need no
// addition.
Choice join_end_to_end(CircuitBuilder& builder, Wire when, Choice then, Choice otherwise) {
  const bool then_is_longer = then.items.size() > otherwise.items.size();
  Choice& longer = then_is_longer ? then : otherwise;
  Choice& shorter = then_is_longer ? otherwise : then;

  const size_t alignment = size_t{1} << shorter.code.size();
  const size_t place = (longer.items.size() + alignment - 1) / alignment;
  std::ranges::copy(constant_word(place), std::back_inserter(shorter.code));
  longer.items.resize(place * alignment, shorter.items.front());
  std::ranges::copy(shorter.items, std::back_inserter(longer.items));
  return {builder.select(when, then.code, otherwise.code), std::move(longer.items)};
}

}  // namespace

size_t CircuitBuilder::Hash::operator()(const Operands& operands) const {
  return mix(mix(uint64_t{operands[0]} << 32 | operands[1]) + operands[2]);
}

Word CircuitBuilder::input(size_t bits) {
  Word word(bits);
  std::iota(word.begin(), word.end(), circuit_.wire_count);
  circuit_.wire_count += bits;
  circuit_.ports.push_back({true, circuit_.gates.size(), word});
  return word;
}

void CircuitBuilder::output(Word word) {
  circuit_.ports.push_back({false, circuit_.gates.size(), std::move(word)});
}

Wire CircuitBuilder::select(Wire when, Wire then, Wire otherwise) {
  if (when == kTrue || then == otherwise) return then;
  if (when == kFalse) return otherwise;
  if (then == kTrue && otherwise == kFalse) return when;
  const auto [place, is_new] = made_.try_emplace({when, then, otherwise}, circuit_.wire_count);
  if (is_new) {
    circuit_.gates.push_back({place->second, when, then, otherwise});
    ++circuit_.wire_count;
  }
  return place->second;
}

Word CircuitBuilder::select(Wire when, const Word& then, const Word& otherwise) {
  Word word(std::max(then.size(), otherwise.size()));
  for (size_t bit = 0; bit < word.size(); ++bit) {
    word[bit] = select(when, bit < then.size() ? then[bit] : kFalse,
                       bit < otherwise.size() ? otherwise[bit] : kFalse);
  }
  return word;
}

Word constant_word(uint64_t value) {
  Word word;
  for (; value != 0; value >>= 1) word.push_back(value % 2 == 1 ? kTrue : kFalse);
  return word;
}

size_t Comparator::Hash::operator()(uint64_t limit) const { return mix(limit); }

Wire Comparator::exceeds(std::span<const Wire> bits, size_t part, uint64_t limit) {
  if (limit >= largest_of(bits.size())) return kFalse;
  if (bits.size() == 1) return bits.front();
  if (const auto found = known_[part].find(limit); found != known_[part].end()) {
    return found->second;
  }
  const size_t half = bits.size() / 2;
  const uint64_t high_limit = limit >> half;
  const auto high_exceeds = [&](uint64_t x) { return exceeds(bits.subspan(half), 2 * part, x); };

  const Wire low_above = exceeds(bits.first(half), 2 * part + 1, limit & largest_of(half));
  const Wire high_not_below = high_limit == 0 ? kTrue : high_exceeds(high_limit - 1);
  const Wire high_above = high_exceeds(high_limit);
  return known_[part][limit] = builder_.select(low_above, high_not_below, high_above);
}

Choice choose(CircuitBuilder& builder, Wire when, Choice then, Choice otherwise) {
  if (when == kTrue) return then;
  if (when == kFalse) return otherwise;
  const size_t options = then.options + otherwise.options;
  const size_t half = size_t{1} << std::max(then.code.size(), otherwise.code.size());
  Choice joined = 2 * half <= kMostPlacesPerOption * options
                      ? join_as_halves(builder, when, then, otherwise, half)
                      : join_end_to_end(builder, when, std::move(then), std::move(otherwise));
  joined.options = options;
  return joined;
}

}  // namespace offramp
