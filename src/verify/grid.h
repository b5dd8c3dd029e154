// The space of inputs as one tree and its tables see it.
//
// Each axis is cut into segments, in each of which the tree's tests and the code bits that reach
// its tables stay the same. A box picks a set of segments on each axis. The rows that reach a node
// of the tree form a box, and so do the rows that match an entry.

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "verify/axis.h"
#include "verify/proof.h"

namespace offramp {

// A bit for each segment. Each axis starts a new word.
using Box = std::vector<uint64_t>;

class Grid {
 public:
  Grid(const Pipeline& pipeline, std::span<const Axis> axes, std::span<const Test* const> tests,
       std::span<const Account* const> accounts);

  const Box& everything() const { return everything_; }

  // The part of a box that goes left or right at a test.
  Box side(Box box, const Test& test, bool left) const;

  // Boxes that together are the rows that match an entry.
  std::vector<Box> matching(const Table& table, const Entry& entry) const;

  bool is_empty(const Box& box) const { return !overlap(box, box); }
  bool overlap(const Box& a, const Box& b) const;
  static bool contains(const Box& outer, const Box& inner);

  // Shrinks `box` to its part within `other`, and returns the rest as boxes that do not overlap.
  std::vector<Box> cut(Box& box, const Box& other) const;

  Region region(const Box& box) const;

 private:
  struct Segments {
    std::vector<uint64_t> firsts;
    uint64_t last = 0;
    size_t begin = 0;  // Its words in a box.
    size_t end = 0;
  };

  Source source_;
  std::vector<Segments> axes_;
  Box everything_;
  // For a variable and a bit, the segments whose code sets it.
  std::map<std::pair<VariableId, size_t>, Box> setters_;
};

}  // namespace offramp
