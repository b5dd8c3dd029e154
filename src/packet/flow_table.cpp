#include "packet/flow_table.h"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

namespace offramp {
namespace {

size_t hash_of(const FlowKey& key) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(&key), sizeof key});
}

}  // namespace

uint32_t& FlowTable::Generation::slot_of(const FlowKey& key, size_t hash) {
  for (;; ++hash) {
    uint32_t& slot = slots[hash & (slots.size() - 1)];
    if (slot == 0 || std::memcmp(&flows[slot - 1].key, &key, sizeof key) == 0) return slot;
  }
}

void FlowTable::Generation::grow() {
  slots.assign(2 * slots.size(), 0);
  for (size_t i = 0; i < flows.size(); ++i) slot_of(flows[i].key, hash_of(flows[i].key)) = i + 1;
}

FlowState& FlowTable::state_of(const FlowKey& key) {
  const size_t hash = hash_of(key);
  if (const uint32_t slot = young_.slot_of(key, hash)) return young_.flows[slot - 1].state;

  const uint32_t old_slot = old_.slot_of(key, hash);
  const Flow flow = old_slot != 0 ? old_.flows[old_slot - 1] : Flow{key, {}};
  if (young_.flows.size() == capacity_) {
    std::swap(young_, old_);
    young_.flows.clear();
    std::ranges::fill(young_.slots, 0);
  }
  if (2 * young_.flows.size() >= young_.slots.size()) young_.grow();
  young_.flows.push_back(flow);
  young_.slot_of(key, hash) = young_.flows.size();
  return young_.flows.back().state;
}

}  // namespace offramp
