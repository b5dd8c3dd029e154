// From a frame to the values of its fields, by the walk that the host also takes.

#pragma once

#include <linux/bpf.h>
// After the kernel's types.
#include <bpf/bpf_helpers.h>

#include "deploy/xdp/bpf/shared.h"
#include "packet/flow.h"

typedef struct {
  uint32_t* fields;
  uint32_t origins;
  bool all_fields;
  struct FlowKey* key;
  const uint8_t* frame;
} Sink;

OFFRAMP_INLINE bool wants(const Sink* sink, enum Origin origin) {
  return sink->origins >> origin & 1;
}

OFFRAMP_INLINE void put_field(Sink* sink, enum FieldId id, uint32_t value) {
  if (is_common(id) || sink->all_fields) sink->fields[id] = value;
}

OFFRAMP_INLINE struct FlowKey* flow_key(Sink* sink) { return sink->key; }

enum { kOffsetMask = 1023 };

// The verifier walks the rest of the program once for each offset that it can tell apart. It knows
// nothing about the difference of two pointers, so after this all offsets look alike.
OFFRAMP_INLINE const uint8_t* rejoin(const Sink* sink, const uint8_t* at) {
  uint64_t offset = at - sink->frame;
  asm volatile("" : "+r"(offset));
  return sink->frame + (offset & kOffsetMask);
}

#include "packet/walk.h"

_Static_assert((int)kDeepestByte <= kOffsetMask, "rejoin must change no offset");

OFFRAMP_INLINE uint8_t* frame_start(const struct xdp_md* packet) {
  return (uint8_t*)(uintptr_t)packet->data;
}

// Of the first buffer, if the frame has several.
OFFRAMP_INLINE uint8_t* frame_end(const struct xdp_md* packet) {
  return (uint8_t*)(uintptr_t)packet->data_end;
}

OFFRAMP_INLINE uint32_t saturate16(uint32_t value) {
  return value > UINT16_MAX ? UINT16_MAX : value;
}

OFFRAMP_INLINE void read_headers(Sink* sink, const uint8_t* start, const uint8_t* end,
                                 uint32_t length) {
#define OFFRAMP_CLEAR(id, ...) put_field(sink, id, 0);
  OFFRAMP_FIELDS(OFFRAMP_CLEAR)
#undef OFFRAMP_CLEAR
  put_field(sink, kFrameLen, saturate16(length));
  sink->frame = start;
  walk_ethernet(sink, start, end);
}

OFFRAMP_INLINE void read_common_fields(const uint8_t* start, const uint8_t* end, uint32_t length,
                                       uint32_t* fields) {
  Sink sink = {.fields = fields, .origins = 1 << kIpv4 | 1 << kIpv6 | 1 << kTcp | 1 << kUdp};
  read_headers(&sink, start, end, length);
}
