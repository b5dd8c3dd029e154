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

OFFRAMP_INLINE void read_all_fields(struct xdp_md* packet, uint32_t length, uint32_t* fields) {
  struct Flow flow = {};
  Sink sink = {fields, settings.origins, true, &flow.key};
  read_headers(&sink, frame_start(packet), frame_end(packet), length);
  put_field(&sink, kFrameInterfaceId, saturate16(packet->ingress_ifindex));
  if (!wants(&sink, kFlow)) return;
  follow_flow(&flow, saturate16(length));
  put_flow(&sink, &flow.state);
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

SEC("xdp.frags")
int offramp(struct xdp_md* packet) {
  const uint32_t only = 0;
  uint32_t* fields = bpf_map_lookup_elem(&workspace, &only);
  if (!fields) return XDP_PASS;

  const uint32_t length = bpf_xdp_get_buff_len(packet);
  if (settings.all_fields) {
    read_all_fields(packet, length, fields);
  } else {
    read_common_fields(packet, length, fields);
  }
  const uint32_t class = classify(fields);
  count(class, length);
  return settings.acts ? act(packet, class, settings.rewrites) : XDP_PASS;
}
