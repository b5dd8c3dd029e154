#pragma once

#include <cstdint>
#include <vector>

#include "engine/forest_circuit.h"
#include "engine/leaves.h"

namespace offramp {

// Classifies a block of rows at a time: a circuit finds their leaves, which are then added up.
template <typename Value>
class ForestBlocks {
 public:
  // The model must outlive this.
  explicit ForestBlocks(const Model& model);

  // `classes` has room for a full block.
  void classify(Block<Value> block, uint32_t* classes) const;

 private:
  void make_tables();
  void add_by_columns(Simulation& simulation, size_t rows, uint32_t* classes) const;
  void add_by_rows(Simulation& simulation, size_t rows, uint32_t* classes) const;
  void add_linear_leaves(Simulation& simulation, Block<Value> block, uint32_t* classes) const;

  const Model& model_;
  const Forest& forest_;
  LeafKind kind_;
  ForestCircuit<Value> circuit_;

  // For integer leaves. A boosted tree adds to one score, so a vector holds that score of many
  // rows. Other trees add to all, so a vector holds the scores of one row.
  Model rule_;
  size_t width_ = 1;  // The values that a table has for each code.
  std::vector<int32_t> bias_;
  std::vector<std::vector<int32_t>> tables_;
};

}  // namespace offramp
