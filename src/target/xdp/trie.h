// A table that is keyed on the packet's fields, as arrays to index.
//
// The key is cut into digits. A node has a cell for each value of its digit, which names a node of
// the next level; a cell of the last level names the entry that wins. A key of up to 16 bits is a
// single digit, so that most tables take one look-up, whatever their match kind.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "packet/fields.h"
#include "pipeline/pipeline.h"

namespace offramp {

struct FieldBits {
  const Field* field = nullptr;
  int low = 0;
  int bits = 1;
};

struct Trie {
  struct Level {
    std::vector<FieldBits> digit;  // The most significant part first.
    std::vector<uint32_t> cells;   // Node after node.
  };

  // The last level's cells hold an entry's index, or the number of entries for a miss.
  std::vector<Level> levels;
};

// `key` holds each single bit of the table's keys, the most significant first.
Trie trie_of(const Table& table, std::span<const FieldBits> key);

}  // namespace offramp
