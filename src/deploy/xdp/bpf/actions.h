// What is done with a packet once it has a class.

#pragma once

#include <bpf/bpf_endian.h>

#include "deploy/xdp/bpf/fields.h"

// The loader gives both an element for each class.
struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __type(key, uint32_t);
  __type(value, struct ClassCount);
} counts SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __type(key, uint32_t);
  __type(value, struct ClassAction);
} actions SEC(".maps");

OFFRAMP_INLINE void count(uint32_t class, uint32_t length) {
  struct ClassCount* total = bpf_map_lookup_elem(&counts, &class);
  if (!total) return;
  total->packets += 1;
  total->bytes += length;
}

OFFRAMP_INLINE void store16(uint8_t* at, uint32_t value) { *(uint16_t*)at = bpf_htons(value); }

// In the outer IP header, if there is one. The ECN bits stay.
__attribute__((noinline)) int set_dscp(struct xdp_md* packet, uint32_t dscp) {
  struct Cursor cursor = {frame_start(packet), frame_end(packet)};
  if (lacks(&cursor, 14)) return 0;
  cursor.at += 14;
  Sink nowhere = {.frame = frame_start(packet)};
  const uint32_t type = walk_encapsulation(&nowhere, &cursor, load16(cursor.at - 2));
  if ((type != kTypeIpv4 && type != kTypeIpv6) || lacks(&cursor, 20)) return 0;

  uint8_t* ip = (uint8_t*)cursor.at;
  const uint32_t before = load16(ip);
  if (before >> 12 == 6) store16(ip, (before & 0xf03f) | dscp << 6);
  if (before >> 12 != 4) return 0;

  // The checksum follows by equation 3 of RFC 1624.
  const uint32_t after = (before & 0xff03) | dscp << 2;
  uint32_t sum = (load16(ip + 10) ^ 0xffff) + (before ^ 0xffff) + after;
  sum = (sum & 0xffff) + (sum >> 16);
  store16(ip, after);
  store16(ip + 10, ~(sum + (sum >> 16)));
  return 0;
}

// As IEEE 802.1Q has it: in the outer tag, or else in a new tag that names no VLAN.
__attribute__((noinline)) int set_priority(struct xdp_md* packet, uint32_t priority) {
  enum { kAddressBytes = 12, kTagBytes = 4, kPriorityShift = 13 };
  uint8_t* frame = frame_start(packet);
  if (frame + kAddressBytes + kTagBytes > frame_end(packet)) return 0;
  const uint32_t type = load16(frame + kAddressBytes);
  if (type == kTypeVlan || type == kTypeServiceVlan || type == kTypeOldServiceVlan) {
    uint8_t* control = frame + kAddressBytes + 2;
    store16(control, load_bits(control, 3, kPriorityShift) | priority << kPriorityShift);
    return 0;
  }

  if (bpf_xdp_adjust_head(packet, -kTagBytes) != 0) return 0;
  frame = frame_start(packet);
  if (frame + kAddressBytes + kTagBytes > frame_end(packet)) return 0;
  __builtin_memmove(frame, frame + kTagBytes, kAddressBytes);
  store16(frame + kAddressBytes, kTypeVlan);
  store16(frame + kAddressBytes + 2, priority << kPriorityShift);
  return 0;
}

OFFRAMP_INLINE int act(struct xdp_md* packet, uint32_t class, bool rewrites) {
  const struct ClassAction* action = bpf_map_lookup_elem(&actions, &class);
  if (!action) return XDP_PASS;
  if (rewrites && action->dscp >= 0) set_dscp(packet, action->dscp);
  if (rewrites && action->priority >= 0) set_priority(packet, action->priority);
  return action->verdict == XDP_REDIRECT ? bpf_redirect(action->interface, 0) : action->verdict;
}
