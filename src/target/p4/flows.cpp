#include "target/p4/flows.h"

#include <fmt/core.h>

#include "target/p4/parser.h"

namespace offramp {
namespace {

// The same as packet/flow.h. The variables are named as the fields are.
constexpr std::string_view kFlowControl = R"(const bit<32> FLOW_SLOTS   = {slots};
const bit<3>  FLOW_PACKETS = {packets};

// Sets the flow fields from the first packets of each two-way flow. A slot holds its flow's whole
// key, so a flow that finds another in its slot starts afresh, and never sees that one's values.
control TrackFlow(in headers_t hdr, inout metadata_t meta, in bit<16> length, in bit<48> now) {{
    register<bit<297>>(FLOW_SLOTS) flow_keys;
    register<bit<197>>(FLOW_SLOTS) flow_states;

    bit<297> flow_key;
    bit<48>  last_seen;
    bit<3>   flow_packets;
    bit<16>  flow_len_min;
    bit<16>  flow_len_max;
    bit<18>  flow_len_sum;
    bit<32>  flow_iat_min;
    bit<32>  flow_iat_max;
    bit<32>  flow_iat_sum;

    action unpack(in bit<197> stored) {{
        last_seen    = stored[196:149];
        flow_packets = stored[148:146];
        flow_len_min = stored[145:130];
        flow_len_max = stored[129:114];
        flow_len_sum = stored[113:96];
        flow_iat_min = stored[95:64];
        flow_iat_max = stored[63:32];
        flow_iat_sum = stored[31:0];
    }}

    apply {{
        // An end is an address and a port. The lesser comes first, so both directions agree.
        bit<144> source = hdr.ipv6.src_addr ++ 16w0;
        bit<144> destination = hdr.ipv6.dst_addr ++ 16w0;
        bit<9> protocol = 1w1 ++ hdr.ipv6.next_header;
        if (hdr.ipv4.isValid()) {{
            source = 96w0 ++ hdr.ipv4.src_addr ++ 16w0;
            destination = 96w0 ++ hdr.ipv4.dst_addr ++ 16w0;
            protocol = 1w0 ++ hdr.ipv4.protocol;
        }}
        if (hdr.tcp.isValid()) {{
            source[15:0] = hdr.tcp.src_port;
            destination[15:0] = hdr.tcp.dst_port;
            protocol[7:0] = PROTO_TCP;
        }} else if (hdr.udp.isValid()) {{
            source[15:0] = hdr.udp.src_port;
            destination[15:0] = hdr.udp.dst_port;
            protocol[7:0] = PROTO_UDP;
        }}
        if (source < destination) {{
            flow_key = protocol ++ source ++ destination;
        }} else {{
            flow_key = protocol ++ destination ++ source;
        }}
        bit<32> slot;
        hash(slot, HashAlgorithm.crc32, 32w0, {{ 7w0, flow_key }}, FLOW_SLOTS);

        @atomic {{
            bit<297> owner;
            bit<197> stored = 0;
            flow_keys.read(owner, slot);
            if (owner == flow_key) {{
                flow_states.read(stored, slot);
            }}
            unpack(stored);

            if (flow_packets < FLOW_PACKETS) {{
                if (flow_packets == 0 || length < flow_len_min) {{ flow_len_min = length; }}
                if (length > flow_len_max) {{ flow_len_max = length; }}
                flow_len_sum = flow_len_sum + (bit<18>)length;

                if (flow_packets > 0) {{
                    bit<48> elapsed = now |-| last_seen;
                    bit<32> gap = elapsed[47:32] == 0 ? elapsed[31:0] : 32w0xffffffff;
                    if (flow_packets == 1 || gap < flow_iat_min) {{ flow_iat_min = gap; }}
                    if (gap > flow_iat_max) {{ flow_iat_max = gap; }}
                    flow_iat_sum = flow_iat_sum |+| gap;
                }}
                flow_packets = flow_packets + 1;

                flow_keys.write(slot, flow_key);
                flow_states.write(slot, now ++ flow_packets
                                            ++ flow_len_min ++ flow_len_max ++ flow_len_sum
                                            ++ flow_iat_min ++ flow_iat_max ++ flow_iat_sum);
            }}
        }}

{assignments}    }}
}}

)";

constexpr std::string_view kFlowCall = R"(if (hdr.ipv4.isValid() || hdr.ipv6.isValid()) {
    TrackFlow.apply(hdr, meta, (bit<16>)standard_metadata.packet_length,
                    standard_metadata.ingress_global_timestamp);
}
)";

constexpr std::string_view kQueueRegister =
    R"(// A packet's own queue is unknown until its class is, so it sees that of the last packet to leave.
register<bit<19>>(1) last_queue_depth;

)";

}  // namespace

MemoryText write_remembered_fields(std::span<const Field* const> fields, size_t flow_slots) {
  MemoryText text;
  if (any_from(fields, kFlow)) {
    std::string assignments;
    for (const Field* field : fields) {
      if (field->origin != kFlow) continue;
      assignments += fmt::format("        meta.{0} = {0};\n", member_name(*field));
    }
    text.declarations =
        fmt::format(kFlowControl, fmt::arg("slots", flow_slots),
                    fmt::arg("packets", int{kFlowPackets}), fmt::arg("assignments", assignments));
    text.ingress = kFlowCall;
  }
  if (any_from(fields, kQueue)) {
    text.declarations += kQueueRegister;
    text.ingress += "last_queue_depth.read(meta.queue_depth, 0);\n";
    text.egress = "last_queue_depth.write(0, standard_metadata.deq_qdepth);\n";
  }
  return text;
}

}  // namespace offramp
