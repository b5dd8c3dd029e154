#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/leaves.h"

namespace offramp {

// Classifies one row at a time. Several trees are walked in step and without branches, so that
// their loads overlap.
class ForestWalk {
 public:
  // The model must outlive this.
  explicit ForestWalk(const Model& model);

  uint32_t classify(std::span<const double> row) const;

 private:
  // Goes to `left` if the value in `slot` is at most `cut`, and otherwise to the next fork. A
  // feature has two slots, since a missing value must be below every cut for some tests, and above
  // for others. A leaf leads to itself.
  struct Fork {
    double cut = 0;
    uint32_t slot = 0;
    uint32_t left = 0;

    uint32_t next(const double* slots) const { return left + (slots[slot] <= cut ? 0 : 1); }
  };

  void add_tree(const Tree& tree);
  Fork add_forks(std::span<const double> cuts, uint32_t slot, Fork below, Fork other);
  void find_leaves(const double* slots, std::span<uint32_t> leaves) const;

  const Model& model_;
  const Forest& forest_;
  LeafKind kind_;

  std::vector<Fork> forks_;
  std::vector<uint32_t> leaf_at_;  // For each fork.
  std::vector<uint32_t> roots_;

  std::vector<uint32_t> classes_;  // Of a lone tree's leaves.
  Model rule_;                     // These three are for integer leaves.
  std::vector<double> bias_;
  std::vector<std::vector<int32_t>> values_;
};

}  // namespace offramp
