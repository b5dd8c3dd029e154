#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "circuit/circuit.h"

namespace offramp {

// Builds a circuit. Constants fold, and a gate that is asked for twice is made once.
class CircuitBuilder {
 public:
  Word input(size_t bits);
  void output(Word word);

  Wire select(Wire when, Wire then, Wire otherwise);
  // A word that is shorter than the other has zeros above.
  Word select(Wire when, const Word& then, const Word& otherwise);

  Wire invert(Wire wire) { return select(wire, kFalse, kTrue); }
  Wire either(Wire a, Wire b) { return select(a, kTrue, b); }

  Circuit finish() && { return compact(std::move(circuit_)); }

 private:
  using Operands = std::array<Wire, 3>;
  struct Hash {
    size_t operator()(const Operands& operands) const;
  };

  Circuit circuit_;
  tsl::robin_map<Operands, Wire, Hash> made_;
};

Word constant_word(uint64_t value);

// Compares one word of up to 64 bits with many constants. It splits the word in halves, so the
// comparisons share most of their gates: about three are new for each constant.
class Comparator {
 public:
  Comparator(CircuitBuilder& builder, Word word)
      : builder_(builder), word_(std::move(word)), known_(4 * word_.size()) {}

  Wire exceeds(uint64_t limit) { return exceeds(word_, 1, limit); }
  Wire at_least(uint64_t limit) { return limit == 0 ? kTrue : exceeds(limit - 1); }

 private:
  struct Hash {
    size_t operator()(uint64_t limit) const;
  };

  // The halves of part p are numbered 2p and 2p + 1.
  Wire exceeds(std::span<const Wire> bits, size_t part, uint64_t limit);

  CircuitBuilder& builder_;
  Word word_;
  std::vector<tsl::robin_map<uint64_t, Wire, Hash>> known_;
};

// One of some items, such as a tree's leaves: the one at `items[code]`. An item may have many
// places, or stand in one that no code names.
struct Choice {
  Word code;
  std::vector<uint32_t> items;
  size_t options = 1;  // How many were joined to make it.
};

inline Choice sole_choice(uint32_t item) { return {{}, {item}}; }

Choice choose(CircuitBuilder& builder, Wire when, Choice then, Choice otherwise);

}  // namespace offramp
