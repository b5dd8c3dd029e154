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

uint32_t tag_of(size_t hash) { return hash >> 20 & 0xfff; }

}  // namespace

FlowTable::Slot& FlowTable::Generation::slot_of(const FlowKey& key, size_t hash) {
  const uint32_t tag = tag_of(hash);
  for (size_t at = hash;; ++at) {
    Slot& slot = slots[at & (slots.size() - 1)];
    if (slot.number == 0) return slot;
    if (slot.tag == tag && std::memcmp(&flows[slot.number - 1].key, &key, sizeof key) == 0)
      return slot;
  }
}

void FlowTable::Generation::grow() {
  slots.assign(2 * slots.size(), {});
  for (uint32_t i = 0; i < flows.size(); ++i) {
    const size_t hash = hash_of(flows[i].key);
    slot_of(flows[i].key, hash) = {i + 1, tag_of(hash)};
  }
}

FlowState& FlowTable::state_of(const FlowKey& key) {
  const size_t hash = hash_of(key);
  if (const uint32_t number = young_.slot_of(key, hash).number)
    return young_.flows[number - 1].state;

  const uint32_t old_number = old_.slot_of(key, hash).number;
  const Flow flow = old_number != 0 ? old_.flows[old_number - 1] : Flow{key, {}};
  if (young_.flows.size() == capacity_) {
    std::swap(young_, old_);
    young_.flows.clear();
    std::ranges::fill(young_.slots, Slot{});
  }
  if (2 * young_.flows.size() >= young_.slots.size()) young_.grow();
  // Untouched pages cost nothing, whereas growing would leave copies behind.
  young_.flows.reserve(capacity_);
  young_.flows.push_back(flow);
  young_.slot_of(key, hash) = {static_cast<uint32_t>(young_.flows.size()), tag_of(hash)};
  return young_.flows.back().state;
}

}  // namespace offramp
