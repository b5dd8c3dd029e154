// The XDP program: it parses, classifies, counts and acts. It is built once, with offramp, and has
// a gap where the loader links in the instructions that index a model's tables.

#include "deploy/xdp/bpf/fields.h"
// After the sink is defined.
#include "deploy/xdp/bpf/actions.h"
#include "deploy/xdp/bpf/flows.h"

const volatile struct Settings settings = {};

// The fields, and then the model's numbers, for which the loader makes room. The verifier does not
// follow values through a map, so all ways through the headers look alike to it by the time they
// reach the model.
struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __uint(key_size, sizeof(uint32_t));
} workspace SEC(".maps");

// Room for the start of a frame, and for as far past it as the verifier fears that a walk may go.
struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __uint(key_size, sizeof(uint32_t));
  __uint(value_size, 2 * kOffsetMask);
} head SEC(".maps");

OFFRAMP_INLINE void read_fields(const struct xdp_md* packet, const uint8_t* start,
                                const uint8_t* end, uint32_t length, uint32_t* fields, bool all) {
  if (!all) return read_common_fields(start, end, length, fields);
  struct Flow flow = {};
  Sink sink = {.fields = fields, .origins = settings.origins, .all_fields = true, .key = &flow.key};
  read_headers(&sink, start, end, length);
  put_field(&sink, kFrameInterfaceId, saturate16(packet->ingress_ifindex));
  if (!wants(&sink, kFlow)) return;
  follow_flow(&flow, saturate16(length));
  put_flow(&sink, &flow.state);
}

// For a frame whose headers may run on from its first buffer into the next.
OFFRAMP_INLINE void read_scattered_fields(struct xdp_md* packet, uint32_t length, uint32_t* fields,
                                          bool all) {
  uint8_t* copy = bpf_map_lookup_elem(&head, &(uint32_t){0});
  uint64_t bytes = length < kDeepestByte ? length : kDeepestByte;
  asm volatile("" : "+r"(bytes));  // The verifier must see the very register that is tested.
  if (!copy || bytes < 1 || bytes > kDeepestByte) return;
  bpf_xdp_load_bytes(packet, 0, copy, bytes);
  read_fields(packet, copy, copy + bytes, length, fields, all);
}

// The registers are those that target/xdp/classifier.h names.
OFFRAMP_INLINE uint32_t classify(uint32_t* fields) {
  register uint32_t* argument asm("r9") = fields;
  register uint64_t class asm("r0");
  asm volatile("r0 = %[gap]"
               : "=r"(class)
               : "r"(argument), [gap] "i"(kClassifierGap)
               : "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "memory");
  return class;
}

OFFRAMP_INLINE int handle(struct xdp_md* packet, bool all_fields) {
  uint32_t* fields = bpf_map_lookup_elem(&workspace, &(uint32_t){0});
  if (!fields) return XDP_PASS;

  const uint32_t length = bpf_xdp_get_buff_len(packet);
  const uint32_t in_first_buffer = frame_end(packet) - frame_start(packet);
  if (__builtin_expect(in_first_buffer < length && in_first_buffer < kDeepestByte, 0)) {
    read_scattered_fields(packet, length, fields, all_fields);
  } else {
    read_fields(packet, frame_start(packet), frame_end(packet), length, fields, all_fields);
  }
  const uint32_t class = classify(fields);
  count(class, length);
  return settings.acts ? act(packet, class, settings.rewrites) : XDP_PASS;
}

// The loader takes one of the two.
SEC("xdp.frags") int offramp(struct xdp_md* packet) { return handle(packet, false); }
SEC("xdp.frags") int offramp_full(struct xdp_md* packet) { return handle(packet, true); }
