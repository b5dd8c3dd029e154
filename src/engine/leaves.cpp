#include "engine/leaves.h"

#include <algorithm>

namespace offramp {

LeafKind leaf_kind(const Forest& forest) {
  const auto is_plain = [](const Tree& tree) { return tree.linear.empty(); };
  if (!std::ranges::all_of(forest.trees, is_plain)) return LeafKind::kLinear;
  return forest.trees.size() == 1 ? LeafKind::kClass : LeafKind::kInteger;
}

std::vector<int32_t> integer_values(const Tree& tree, FixedPoint fixed) {
  std::vector<int32_t> values(tree.values.size());
  // Most of a deep tree's probabilities are zero, and rounding is slow.
  std::ranges::transform(tree.values, values.begin(),
                         [&](double value) { return value == 0 ? 0 : fixed(value); });
  return values;
}

Model rule_in_units(const Model& model, FixedPoint fixed) {
  // No two scores are further apart than this.
  const double lead = std::min(model.lead, INT32_MAX * fixed.unit());
  Model rule{.labels = model.labels, .rule = model.rule, .lead = static_cast<double>(fixed(lead))};
  // A lead that rounds to nothing is never unsure.
  if (model.lead > 0 && rule.lead == 0) rule.labels.pop_back();
  return rule;
}

}  // namespace offramp
