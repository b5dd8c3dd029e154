// The fewest first-match entries for a function that is given as a binary tree.
//
// An entry at a node covers every leaf below it, unless an entry further down overrides it. This is
// optimal route-table construction (Draves and others, INFOCOM 1999), and it serves a decision tree
// as well as a trie of prefixes.

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "model/forest.h"

namespace offramp {

struct Override {
  uint32_t node = 0;
  uint32_t value = 0;
};

struct Overrides {
  uint32_t otherwise = 0;         // The value where no entry matches.
  std::vector<Override> entries;  // In the order in which to try them.
};

// A leaf's `index` is its value. Children must come after their parent.
Overrides fewest_overrides(std::span<const Node> nodes);

// Gives equal values one number, counting from zero.
template <typename Value>
class Numbering {
 public:
  uint32_t operator()(const Value& value) {
    const auto [place, added] = numbers_.try_emplace(value, values_.size());
    if (added) values_.push_back(&place->first);
    return place->second;
  }
  const Value& operator[](uint32_t number) const { return *values_[number]; }
  size_t size() const { return values_.size(); }

 private:
  std::map<Value, uint32_t> numbers_;
  std::vector<const Value*> values_;
};

}  // namespace offramp
