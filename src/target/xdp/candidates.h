// Ternary matching without a TCAM.
//
// Each bit of a tree's code depends on one field, so a field's value rules out some of the tree's
// entries whatever the other fields are. That is worked out ahead of time, as a row with a bit for
// each entry of each tree. A packet ANDs the rows of its fields, and the first entry left wins:
//
//                         tree 0   tree 1
//   frame.len   = 60      0110 1   1011 1      the last bit stands for a miss
//   tcp.dstport = 443     0011 1   0100 1
//                         0010 1   0000 1      entry 2 of tree 0; tree 1 misses
//
// The work is rows times words, so fields share a row where they can.

#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "pipeline/pipeline.h"
#include "target/xdp/roles.h"

namespace offramp {

// A word's top bit stays clear, so that subtracting one sets it only if the word is empty.
inline constexpr size_t kEntriesPerWord = 63;

inline size_t words_of(const Table& decider) {
  return decider.entries.size() / kEntriesPerWord + 1;
}

// Some encoders that share their rows. A packet's row is the sum of a term from each.
struct RowGroup {
  struct Term {
    const Table* encoder = nullptr;
    std::vector<uint32_t> of_entry;  // The last is for a miss.
  };

  std::vector<Term> terms;
  size_t rows = 0;
  std::vector<uint64_t> words;  // Row after row.
};

struct Candidates {
  std::map<const Table*, size_t> first_word;  // Of each decider, in a row.
  size_t row_words = 0;
  std::vector<RowGroup> groups;  // Of one encoder each, but for the first, which has none.
};

// Row 0 of each group is the one for fields that are zero.
Candidates candidates_of(const Pipeline& pipeline, const Roles& roles);

}  // namespace offramp
