#include "packet/flow_table.h"

#include <cstring>
#include <string_view>
#include <utility>

namespace offramp {

FlowTable::Flow* FlowTable::Generation::find(const FlowKey& key, uint32_t hash) {
  const auto number = index.find(
      hash, [&](uint32_t each) { return std::memcmp(&flows[each].key, &key, sizeof key) == 0; });
  return number ? &flows[*number] : nullptr;
}

FlowState& FlowTable::state_of(const FlowKey& key) {
  const uint32_t hash =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(&key), sizeof key});
  if (Flow* const young = young_.find(key, hash)) return young->state;

  const Flow* const old = old_.find(key, hash);
  const Flow flow = old != nullptr ? *old : Flow{key, {}};
  if (young_.flows.size() == capacity_) {
    std::swap(young_, old_);
    young_.flows.clear();
    young_.index.clear();
  }
  // Untouched pages cost nothing, whereas growing would leave copies behind.
  young_.flows.reserve(capacity_);
  young_.index.add(hash);
  return young_.flows.emplace_back(flow).state;
}

}  // namespace offramp
