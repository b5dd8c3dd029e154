// A forest as lists of rules: the contents of its tree tables, before any bit is assigned.

#pragma once

#include <cstdint>
#include <vector>

#include "map/questions.h"
#include "model/model.h"

namespace offramp {

struct Condition {
  uint32_t question = 0;  // An index into Subtree::questions.
  bool answer = false;
};

struct LeafRule {
  std::vector<Condition> conditions;
  std::vector<int64_t> values;
};

// A tree, or a run of its leaves with zeros for all others, so that the parts add up to the tree.
struct Subtree {
  uint32_t tree = 0;
  uint32_t first_score = 0;
  std::vector<Question> questions;
  std::vector<LeafRule> rules;     // The first that holds gives the values.
  std::vector<int64_t> otherwise;  // The values where none holds.
  size_t leaves = 0;               // Before equal ones were merged.
};

// No subtree asks more than `most_questions`, unless one leaf does. With `as_classes`, the model is
// one tree and a leaf's one value is its class; otherwise its values are scores in fixed point.
std::vector<Subtree> subtrees_of(const Model& model, const Pipeline& pipeline, bool as_classes,
                                 size_t most_questions);

}  // namespace offramp
