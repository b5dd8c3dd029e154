// A forest as a circuit: a comparator for each test, and a selector for each split.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "circuit/block.h"
#include "circuit/circuit.h"
#include "model/forest.h"

namespace offramp {

template <typename Value>
class ForestCircuit {
 public:
  // A circuit with an output for each tree: the code of the leaf that a row reaches.
  explicit ForestCircuit(const Forest& forest);

  // A circuit for a lone tree, whose one output is that leaf's class.
  ForestCircuit(const Forest& forest, std::span<const uint32_t> leaf_classes);

  // The leaf that each of a tree's codes stands for.
  std::span<const uint32_t> leaves(size_t tree) const { return leaves_[tree]; }

  // Feeds the inputs. The caller takes the outputs.
  Simulation start(Block<Value> block) const;

 private:
  std::vector<uint32_t> features_;  // Those that are tested, in the order of the inputs.
  std::vector<std::vector<uint32_t>> leaves_;
  Circuit circuit_;
};

}  // namespace offramp
