// The catalogue of fields. The host, the XDP program and every generated P4 parser take from this
// one list where a field lies and how wide it is. It is C, so that Clang can build it for BPF.

#pragma once

// Where a field's value comes from.
enum Origin {
  // Bits of a header.
  kEthernet,
  kVlan,  // The outermost tag or, as in Wireshark, the one behind an 802.1ad service tag.
  kMpls,  // The top label.
  kArp,
  kIpv4,
  kIpv6,
  kTcp,
  kUdp,
  kIcmp,
  kIcmpv6,
  kDns,
  kPayload,  // What follows the TCP or UDP header.

  kWalk,    // The way through the headers decides it.
  kDevice,  // The device knows it, not the packet.
  kQueue,   // The switch remembers it from the last packet.
  kFlow,    // The first packets of the flow decide it.
};

// How far every parser goes. What lies deeper is absent.
enum Depth {
  kMaxVlanTags = 3,
  kMaxMplsLabels = 4,
  kMaxIpv6Extensions = 4,
  kMaxIpv6ExtensionBytes = 64,  // Of each one.
  kPayloadBytes = 8,
  kFlowPackets = 4,
};

// FIELD(id, name, origin, offset, bits, shift, meaning)
//
// A header's field starts `offset` bits into it. The value has `bits` bits, of which the lowest
// `shift` are zero and not in the packet: `ip.hdr_len` is in bytes, but is sent in words.
// clang-format off
#define OFFRAMP_FIELDS(FIELD) \
  FIELD(kFrameLen,         "frame.len",             kDevice,     0, 16, 0, "Bytes on the wire, without the frame check") \
  FIELD(kFrameInterfaceId, "frame.interface_id",    kDevice,     0, 16, 0, "The ingress port") \
  FIELD(kQueueDepth,       "queue.depth",           kQueue,      0, 19, 0, "The queue's depth when the last packet left (P4 only)") \
  FIELD(kNetLen,           "net.len",               kWalk,       0, 16, 0, "ip.len or ipv6.plen: a length that every target has") \
  FIELD(kEthType,          "eth.type",              kWalk,       0, 16, 0, "The Ethernet header's own type; 0 for 802.3") \
  FIELD(kEthDstIg,         "eth.dst.ig",            kEthernet,   7,  1, 0, "Sent to a group or to all") \
  FIELD(kVlanPriority,     "vlan.priority",         kVlan,       0,  3, 0, "Priority in the outermost 802.1Q tag") \
  FIELD(kVlanId,           "vlan.id",               kVlan,       4, 12, 0, "VLAN in the outermost 802.1Q tag") \
  FIELD(kMplsLabel,        "mpls.label",            kMpls,       0, 20, 0, "The top label") \
  FIELD(kMplsExp,          "mpls.exp",              kMpls,      20,  3, 0, "Traffic class of the top label") \
  FIELD(kArpOpcode,        "arp.opcode",            kArp,       48, 16, 0, "1 request, 2 reply") \
  FIELD(kIpHdrLen,         "ip.hdr_len",            kIpv4,       4,  6, 2, "Bytes of the header with its options") \
  FIELD(kIpDsfield,        "ip.dsfield",            kIpv4,       8,  8, 0, "DSCP and ECN together") \
  FIELD(kIpDscp,           "ip.dsfield.dscp",       kIpv4,       8,  6, 0, "Differentiated services code point") \
  FIELD(kIpEcn,            "ip.dsfield.ecn",        kIpv4,      14,  2, 0, "Explicit congestion notification") \
  FIELD(kIpLen,            "ip.len",                kIpv4,      16, 16, 0, "Total length") \
  FIELD(kIpId,             "ip.id",                 kIpv4,      32, 16, 0, "Identification") \
  FIELD(kIpFlags,          "ip.flags",              kIpv4,      48,  3, 0, "1 more fragments, 2 don't fragment") \
  FIELD(kIpFlagsDf,        "ip.flags.df",           kIpv4,      49,  1, 0, "Don't fragment") \
  FIELD(kIpFlagsMf,        "ip.flags.mf",           kIpv4,      50,  1, 0, "More fragments") \
  FIELD(kIpFragOffset,     "ip.frag_offset",        kIpv4,      51, 13, 0, "Fragment offset, in units of 8 bytes") \
  FIELD(kIpTtl,            "ip.ttl",                kIpv4,      64,  8, 0, "Time to live") \
  FIELD(kIpProto,          "ip.proto",              kIpv4,      72,  8, 0, "Protocol") \
  FIELD(kIpSrc,            "ip.src",                kIpv4,      96, 32, 0, "Source address, as a number") \
  FIELD(kIpDst,            "ip.dst",                kIpv4,     128, 32, 0, "Destination address, as a number") \
  FIELD(kIpv6Tclass,       "ipv6.tclass",           kIpv6,       4,  8, 0, "DSCP and ECN together") \
  FIELD(kIpv6Dscp,         "ipv6.tclass.dscp",      kIpv6,       4,  6, 0, "Differentiated services code point") \
  FIELD(kIpv6Ecn,          "ipv6.tclass.ecn",       kIpv6,      10,  2, 0, "Explicit congestion notification") \
  FIELD(kIpv6Flow,         "ipv6.flow",             kIpv6,      12, 20, 0, "Flow label") \
  FIELD(kIpv6Plen,         "ipv6.plen",             kIpv6,      32, 16, 0, "Payload length") \
  FIELD(kIpv6Nxt,          "ipv6.nxt",              kIpv6,      48,  8, 0, "The fixed header's next header") \
  FIELD(kIpv6Hlim,         "ipv6.hlim",             kIpv6,      56,  8, 0, "Hop limit") \
  FIELD(kIpv6Opt,          "ipv6.opt",              kWalk,       0,  1, 0, "There are hop-by-hop or destination options") \
  FIELD(kTcpSrcport,       "tcp.srcport",           kTcp,        0, 16, 0, "Source port") \
  FIELD(kTcpDstport,       "tcp.dstport",           kTcp,       16, 16, 0, "Destination port") \
  FIELD(kTcpSeqRaw,        "tcp.seq_raw",           kTcp,       32, 32, 0, "Sequence number, as sent") \
  FIELD(kTcpAckRaw,        "tcp.ack_raw",           kTcp,       64, 32, 0, "Acknowledgment number, as sent") \
  FIELD(kTcpHdrLen,        "tcp.hdr_len",           kTcp,       96,  6, 2, "Bytes of the header with its options") \
  FIELD(kTcpFlags,         "tcp.flags",             kTcp,      100, 12, 0, "All flags") \
  FIELD(kTcpFlagsUrg,      "tcp.flags.urg",         kTcp,      106,  1, 0, "URG") \
  FIELD(kTcpFlagsAck,      "tcp.flags.ack",         kTcp,      107,  1, 0, "ACK") \
  FIELD(kTcpFlagsPush,     "tcp.flags.push",        kTcp,      108,  1, 0, "PSH") \
  FIELD(kTcpFlagsReset,    "tcp.flags.reset",       kTcp,      109,  1, 0, "RST") \
  FIELD(kTcpFlagsSyn,      "tcp.flags.syn",         kTcp,      110,  1, 0, "SYN") \
  FIELD(kTcpFlagsFin,      "tcp.flags.fin",         kTcp,      111,  1, 0, "FIN") \
  FIELD(kTcpWindow,        "tcp.window_size_value", kTcp,      112, 16, 0, "Window, not scaled") \
  FIELD(kTcpUrgentPointer, "tcp.urgent_pointer",    kTcp,      144, 16, 0, "Urgent pointer") \
  FIELD(kUdpSrcport,       "udp.srcport",           kUdp,        0, 16, 0, "Source port") \
  FIELD(kUdpDstport,       "udp.dstport",           kUdp,       16, 16, 0, "Destination port") \
  FIELD(kUdpLength,        "udp.length",            kUdp,       32, 16, 0, "Length with the header") \
  FIELD(kIcmpType,         "icmp.type",             kIcmp,       0,  8, 0, "Type") \
  FIELD(kIcmpCode,         "icmp.code",             kIcmp,       8,  8, 0, "Code") \
  FIELD(kIcmpv6Type,       "icmpv6.type",           kIcmpv6,     0,  8, 0, "Type") \
  FIELD(kIcmpv6Code,       "icmpv6.code",           kIcmpv6,     8,  8, 0, "Code") \
  FIELD(kDnsId,            "dns.id",                kDns,        0, 16, 0, "Transaction") \
  FIELD(kDnsFlags,         "dns.flags",             kDns,       16, 16, 0, "All flags and codes") \
  FIELD(kDnsResponse,      "dns.flags.response",    kDns,       16,  1, 0, "0 query, 1 response") \
  FIELD(kDnsOpcode,        "dns.flags.opcode",      kDns,       17,  4, 0, "Kind of query") \
  FIELD(kDnsRcode,         "dns.flags.rcode",       kDns,       28,  4, 0, "Reply code") \
  FIELD(kDnsQueries,       "dns.count.queries",     kDns,       32, 16, 0, "Questions") \
  FIELD(kDnsAnswers,       "dns.count.answers",     kDns,       48, 16, 0, "Answer records") \
  FIELD(kDnsAuthRr,        "dns.count.auth_rr",     kDns,       64, 16, 0, "Authority records") \
  FIELD(kDnsAddRr,         "dns.count.add_rr",      kDns,       80, 16, 0, "Additional records") \
  FIELD(kPayloadByte0,     "payload.byte0",         kPayload,    0,  8, 0, "First byte after the TCP or UDP header") \
  FIELD(kPayloadByte1,     "payload.byte1",         kPayload,    8,  8, 0, "Second byte") \
  FIELD(kPayloadByte2,     "payload.byte2",         kPayload,   16,  8, 0, "Third byte") \
  FIELD(kPayloadByte3,     "payload.byte3",         kPayload,   24,  8, 0, "Fourth byte") \
  FIELD(kPayloadByte4,     "payload.byte4",         kPayload,   32,  8, 0, "Fifth byte") \
  FIELD(kPayloadByte5,     "payload.byte5",         kPayload,   40,  8, 0, "Sixth byte") \
  FIELD(kPayloadByte6,     "payload.byte6",         kPayload,   48,  8, 0, "Seventh byte") \
  FIELD(kPayloadByte7,     "payload.byte7",         kPayload,   56,  8, 0, "Eighth byte") \
  FIELD(kFlowCount,        "flow.packets",          kFlow,       0,  3, 0, "Packets so far, up to 4") \
  FIELD(kFlowLenMin,       "flow.len_min",          kFlow,       0, 16, 0, "Their shortest frame") \
  FIELD(kFlowLenMax,       "flow.len_max",          kFlow,       0, 16, 0, "Their longest frame") \
  FIELD(kFlowLenSum,       "flow.len_sum",          kFlow,       0, 18, 0, "Their bytes in all") \
  FIELD(kFlowIatMin,       "flow.iat_min",          kFlow,       0, 32, 0, "Shortest gap between them, in microseconds") \
  FIELD(kFlowIatMax,       "flow.iat_max",          kFlow,       0, 32, 0, "Longest gap") \
  FIELD(kFlowIatSum,       "flow.iat_sum",          kFlow,       0, 32, 0, "All gaps together")
// clang-format on

enum FieldId {
#define OFFRAMP_FIELD_ID(id, ...) id,
  OFFRAMP_FIELDS(OFFRAMP_FIELD_ID)
#undef OFFRAMP_FIELD_ID
      kFieldCount
};
