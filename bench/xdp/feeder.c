// The harness of every contestant. The kernel's test run repeats one packet, which would let the
// processor learn its branches; so this turns it into the next of many before each run.

#include <linux/bpf.h>
// After the kernel's types.
#include <bpf/bpf_helpers.h>

#include "sample.h"

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __type(key, uint32_t);
  __type(value, struct Sample);
} samples SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PROG_ARRAY);
  __uint(max_entries, 1);
  __type(key, uint32_t);
  __type(value, uint32_t);
} contestant SEC(".maps");

uint32_t next;

SEC("xdp.frags")
int feeder(struct xdp_md* packet) {
  const struct Sample* sample = bpf_map_lookup_elem(&samples, &(uint32_t){next++});
  if (!sample) {
    next = 1;
    sample = bpf_map_lookup_elem(&samples, &(uint32_t){0});
  }
  if (!sample) return XDP_ABORTED;

  // Moving the packet's start, unlike growing its end, clears no memory.
  const int size = packet->data_end - packet->data;
  if (bpf_xdp_adjust_head(packet, size - sample->padded) != 0) return XDP_ABORTED;
  uint64_t* frame = (uint64_t*)(uintptr_t)packet->data;
  const uint64_t* end = (const uint64_t*)(uintptr_t)packet->data_end;
  if (frame + kSampleWords > end) return XDP_ABORTED;
  __builtin_memcpy(frame, sample->head, sizeof(sample->head));
  bpf_xdp_adjust_head(packet, sample->padded - sample->length);
  bpf_tail_call(packet, &contestant, 0);
  return XDP_ABORTED;
}

SEC("xdp.frags")
int empty(struct xdp_md* packet __attribute__((unused))) { return XDP_PASS; }
