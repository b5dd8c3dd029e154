#include "pipeline/uses.h"

#include <algorithm>
#include <set>

#include "support/overloaded.h"

namespace offramp {

Uses uses_of(const Pipeline& pipeline, const Step& step) {
  const auto both = [](std::vector<VariableId> read, const std::vector<VariableId>& added_to) {
    read.insert(read.end(), added_to.begin(), added_to.end());
    return Uses{read, added_to};
  };
  return std::visit(Overloaded{
                        [](const Table& table) {
                          Uses uses;
                          for (const Key& key : table.keys)
                            uses.reads.push_back(key.slice.variable);
                          for (const auto [variable, op] : table.effects) {
                            if (op != Op::kSet) uses.reads.push_back(variable);
                            uses.writes.push_back(variable);
                          }
                          return uses;
                        },
                        [](const Gather& gather) {
                          Uses uses{{}, {gather.target}};
                          for (const Slice& part : gather.parts)
                            uses.reads.push_back(part.variable);
                          return uses;
                        },
                        [&](const Sum& sum) { return both(sum.sources, sum.targets); },
                        [&](const Vote& vote) { return both(vote.margins, vote.tallies); },
                        [&](const Highest& highest) {
                          Uses uses{highest.scores, {pipeline.result}};
                          if (highest.lead) uses.reads.push_back(*highest.lead);
                          return uses;
                        },
                    },
                    step);
}

std::vector<VariableId> carried_between_passes(const Pipeline& pipeline) {
  std::set<VariableId> earlier;  // Given a value before the present pass.
  std::set<VariableId> present;
  for (VariableId input = 0; input < pipeline.inputs.size(); ++input) present.insert(input);
  std::set<VariableId> carried;
  for (uint32_t i = 0; i < pipeline.steps.size(); ++i) {
    if (std::ranges::binary_search(pipeline.pass_starts, i)) earlier.merge(present);
    const auto [reads, writes] = uses_of(pipeline, pipeline.steps[i]);
    // A write may not happen, as on a miss, and then the earlier value must still be there.
    for (const auto* used : {&reads, &writes}) {
      std::ranges::copy_if(*used, std::inserter(carried, carried.end()),
                           [&](VariableId id) { return earlier.contains(id); });
    }
    present.insert(writes.begin(), writes.end());
  }
  return {carried.begin(), carried.end()};
}

}  // namespace offramp
