// What a flow is, and what is remembered of it. The host and the XDP program both compile this C;
// target/p4/flows.cpp writes the same in P4.

#pragma once

#include "packet/catalogue.h"
#include "packet/wire.h"

// The 5-tuple. It has no padding, so it can be hashed and compared as bytes.
struct FlowKey {
  uint32_t addresses[2][4];  // IPv4 uses the first word of each.
  uint16_t ports[2];         // 0 without a TCP or UDP header.
  uint16_t protocol;         // TCP or UDP if there is such a header, else what the IP header says.
  uint16_t version;          // 0 if the packet is not IP, and so belongs to no flow.
};

// A new flow is all zeros.
struct FlowState {
  uint64_t last_seen;  // Microseconds, as are the gaps.
  uint32_t packets;
  uint32_t len_min;
  uint32_t len_max;
  uint32_t len_sum;
  uint32_t iat_min;
  uint32_t iat_max;
  uint32_t iat_sum;
};

// Puts the lesser end first, so that both directions have one key.
OFFRAMP_INLINE void order_ends(struct FlowKey* key) {
  bool swap = key->ports[0] > key->ports[1];
  for (int i = 0; i < 4; ++i) {
    if (key->addresses[0][i] != key->addresses[1][i]) {
      swap = key->addresses[0][i] > key->addresses[1][i];
    }
  }
  if (!swap) return;
  for (int i = 0; i < 4; ++i) {
    const uint32_t word = key->addresses[0][i];
    key->addresses[0][i] = key->addresses[1][i];
    key->addresses[1][i] = word;
  }
  const uint16_t port = key->ports[0];
  key->ports[0] = key->ports[1];
  key->ports[1] = port;
}

OFFRAMP_INLINE uint32_t saturate32(uint64_t value) {
  return value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
}

// Counts a packet whose frame.len is `length`. After the first few, a flow no longer changes.
OFFRAMP_INLINE void update_flow(struct FlowState* flow, uint32_t length, uint64_t microseconds) {
  const uint32_t earlier = flow->packets;
  if (earlier >= kFlowPackets) return;

  if (earlier == 0 || length < flow->len_min) flow->len_min = length;
  if (length > flow->len_max) flow->len_max = length;
  flow->len_sum += length;

  if (earlier > 0) {
    // Merged captures are not always in order of time.
    const uint64_t last = flow->last_seen;
    const uint32_t gap = microseconds > last ? saturate32(microseconds - last) : 0;
    if (earlier == 1 || gap < flow->iat_min) flow->iat_min = gap;
    if (gap > flow->iat_max) flow->iat_max = gap;
    flow->iat_sum = saturate32((uint64_t)flow->iat_sum + gap);
  }
  flow->last_seen = microseconds;
  flow->packets = earlier + 1;
}
