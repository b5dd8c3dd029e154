// The flows of an interface. When the map is full, the kernel evicts one that has long been idle.

#pragma once

#include "deploy/xdp/bpf/fields.h"

// The map may hand an element to another flow while this core still reads it. The key is therefore
// kept before the state, where it is overwritten first, and is checked after the state is read.
struct Flow {
  struct FlowKey key;
  struct FlowState state;
};

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __type(key, struct FlowKey);
  __type(value, struct Flow);
} flows SEC(".maps");

OFFRAMP_INLINE bool same_key(const struct FlowKey* a, const struct FlowKey* b) {
  uint32_t difference = 0;
  for (uint32_t i = 0; i < sizeof(*a) / sizeof(uint32_t); ++i) {
    difference |= ((const volatile uint32_t*)a)[i] ^ ((const uint32_t*)b)[i];
  }
  return difference == 0;
}

// `flow` holds the packet's key and an empty state, which becomes the flow's after this packet.
// Being global, this is verified once, and not once for each way through the headers.
__attribute__((noinline)) int follow_flow(struct Flow* flow, uint32_t length) {
  if (!flow || flow->key.version == 0) return 0;
  order_ends(&flow->key);

  const struct Flow* known = bpf_map_lookup_elem(&flows, &flow->key);
  if (known) {
    const struct FlowState state = known->state;
    asm volatile("" ::: "memory");
    if (same_key(&known->key, &flow->key)) flow->state = state;
  }
  if (flow->state.packets >= kFlowPackets) return 0;

  update_flow(&flow->state, length, bpf_ktime_get_ns() / 1000);
  return bpf_map_update_elem(&flows, &flow->key, flow, BPF_ANY);
}
