// Gates that find the entry of a table that a row hits.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "circuit/builder.h"
#include "pipeline/pipeline.h"

namespace offramp {

// Entries are given by their index; a miss is one past the last.
class Lookup {
 public:
  // `keys` has the wires of each of the table's keys.
  Lookup(CircuitBuilder& builder, const Table& table, std::span<const Word> keys);

  // A code that says which entry was hit.
  Choice entry();

  // The wires of a value that depends on the entry. A bit costs a gate wherever it changes from one
  // run of keys to the next, so a thermometer code costs nothing beyond its comparisons.
  Word value(int bits, const std::function<const Bits&(uint32_t entry)>& of_entry);

 private:
  // The entry for the keys from `start` up to the next run's.
  struct Run {
    uint64_t start = 0;
    uint32_t entry = 0;
  };

  Choice choose_among(std::span<const Run> runs);

  CircuitBuilder& builder_;
  // Where each entry matches one stretch of the table's key, this is that key. Otherwise it is the
  // code of the first entry that matches.
  Word key_;
  bool key_is_dense_ = false;  // Whether a list of all its values is short.
  std::vector<Run> runs_;
  std::optional<Comparator> comparator_;
};

}  // namespace offramp
