// An IPv4 router that includes an offramp classifier, and lets the class pick the queue.
//
//     offramp train captures -o model.onnx --fields frame.len,ip.proto,tcp.dstport,udp.dstport
//     offramp compile model.onnx -o bundle
//     p4c-bm2-ss -I bundle examples/router/router.p4 -o router.json
//
// Load the lines of bundle/commands.txt that name `classifier.` tables, then routes of your own.

#include <core.p4>
#include <v1model.p4>

#include "classifier_control.p4"

header ethernet_h {
    bit<48> destination;
    bit<48> source;
    bit<16> ether_type;
}

header ipv4_h {
    bit<4>  version;
    bit<4>  ihl;
    bit<8>  diffserv;
    bit<16> total_len;
    bit<16> identification;
    bit<3>  flags;
    bit<13> frag_offset;
    bit<8>  ttl;
    bit<8>  protocol;
    bit<16> checksum;
    bit<32> source;
    bit<32> destination;
}

// TCP and UDP begin alike.
header ports_h {
    bit<16> source;
    bit<16> destination;
}

struct headers_t {
    ethernet_h ethernet;
    ipv4_h     ipv4;
    ports_h    ports;
}

struct metadata_t {
    classifier_t features;
}

parser ParsePacket(packet_in packet, out headers_t hdr, inout metadata_t meta,
                   inout standard_metadata_t standard_metadata) {
    state start {
        packet.extract(hdr.ethernet);
        transition select(hdr.ethernet.ether_type) {
            0x0800:  parse_ipv4;
            default: accept;
        }
    }

    state parse_ipv4 {
        packet.extract(hdr.ipv4);
        transition select(hdr.ipv4.frag_offset, hdr.ipv4.protocol) {
            (0, 6):  parse_ports;
            (0, 17): parse_ports;
            default: accept;
        }
    }

    state parse_ports {
        packet.extract(hdr.ports);
        transition accept;
    }
}

control Route(inout headers_t hdr, inout metadata_t meta,
              inout standard_metadata_t standard_metadata) {
    @name(".classifier") Classify() classifier;

    action drop() {
        mark_to_drop(standard_metadata);
    }
    action forward(bit<9> port, bit<48> next_hop) {
        standard_metadata.egress_spec = port;
        hdr.ethernet.source = hdr.ethernet.destination;
        hdr.ethernet.destination = next_hop;
        hdr.ipv4.ttl = hdr.ipv4.ttl - 1;
    }
    table routes {
        key = { hdr.ipv4.destination : lpm; }
        actions = { forward; drop; }
        default_action = drop();
    }

    action use_queue(bit<3> queue) {
        standard_metadata.priority = queue;
    }
    table queues {
        key = { meta.features.class_id : exact; }
        actions = { use_queue; }
        default_action = use_queue(0);
    }

    apply {
        // This router takes no IPv4 options.
        if (!hdr.ipv4.isValid() || hdr.ipv4.ihl != 5 || hdr.ipv4.ttl <= 1) {
            drop();
            return;
        }

        // A field that the packet lacks is 0.
        meta.features.frame_len = (bit<16>)standard_metadata.packet_length;
        meta.features.ip_proto = hdr.ipv4.protocol;
        meta.features.tcp_dstport = 0;
        meta.features.udp_dstport = 0;
        if (hdr.ports.isValid() && hdr.ipv4.protocol == 6) {
            meta.features.tcp_dstport = hdr.ports.destination;
        } else if (hdr.ports.isValid()) {
            meta.features.udp_dstport = hdr.ports.destination;
        }

        classifier.apply(meta.features);
        queues.apply();
        routes.apply();
    }
}

control TrustChecksum(inout headers_t hdr, inout metadata_t meta) {
    apply { }
}

control Leave(inout headers_t hdr, inout metadata_t meta,
              inout standard_metadata_t standard_metadata) {
    apply { }
}

control MendChecksum(inout headers_t hdr, inout metadata_t meta) {
    apply {
        update_checksum(
            hdr.ipv4.isValid(),
            { hdr.ipv4.version, hdr.ipv4.ihl, hdr.ipv4.diffserv, hdr.ipv4.total_len,
              hdr.ipv4.identification, hdr.ipv4.flags, hdr.ipv4.frag_offset, hdr.ipv4.ttl,
              hdr.ipv4.protocol, hdr.ipv4.source, hdr.ipv4.destination },
            hdr.ipv4.checksum, HashAlgorithm.csum16);
    }
}

control EmitPacket(packet_out packet, in headers_t hdr) {
    apply {
        packet.emit(hdr);
    }
}

V1Switch(ParsePacket(), TrustChecksum(), Route(), Leave(), MendChecksum(), EmitPacket()) main;
