// The walk through a packet's headers. The host and the XDP program both compile this C, and
// target/p4/parser.cpp writes the same walk as parser states.
//
// It keeps to what a switch's parser can do. A header counts if its fixed part lies whole within
// the frame. The walk stops at the first that does not, and keeps what it has found. The lengths
// that IP and UDP state are reported but never trusted.
//
// Fields go to a sink, which starts with all of them 0. In C, define before including this file:
//
//   typedef struct { ... } Sink;
//   bool wants(const Sink* sink, enum Origin origin);  // False lets the walk skip work.
//   void put_field(Sink* sink, enum FieldId id, uint32_t value);  // `id` is always a constant.
//   const uint8_t* rejoin(const Sink* sink, const uint8_t* at);  // `at`, where ways meet again.
//   struct FlowKey* flow_key(Sink* sink);  // Zeroed. Only called if the sink wants kFlow.
//
// In C++, any type with those functions is a sink.

#pragma once

#include "packet/catalogue.h"
#include "packet/flow.h"
#include "packet/wire.h"

#ifdef __cplusplus
inline const uint8_t* rejoin(const void*, const uint8_t* at) { return at; }

#define OFFRAMP_WALK       \
  template <typename Sink> \
  OFFRAMP_INLINE
#else
#define OFFRAMP_WALK OFFRAMP_INLINE
#endif

// The bytes that are left.
struct Cursor {
  const uint8_t* at;
  const uint8_t* end;
};

// The form of comparison that the BPF verifier understands.
OFFRAMP_INLINE bool lacks(const struct Cursor* cursor, int bytes) {
  return __builtin_expect(cursor->at + bytes > cursor->end, 0);
}

// Gives the sink all fields of one header. The compiler drops the other rows of the catalogue.
OFFRAMP_WALK void put_header(Sink* sink, enum Origin header, const uint8_t* at) {
  if (!wants(sink, header)) return;
#define OFFRAMP_PUT(id, name, origin, offset, bits, shift, meaning) \
  if ((origin) == header) put_field(sink, id, load_bits(at, offset, (bits) - (shift)) << (shift));
  OFFRAMP_FIELDS(OFFRAMP_PUT)
#undef OFFRAMP_PUT
}

OFFRAMP_WALK void put_flow(Sink* sink, const struct FlowState* flow) {
  put_field(sink, kFlowCount, flow->packets);
  put_field(sink, kFlowLenMin, flow->len_min);
  put_field(sink, kFlowLenMax, flow->len_max);
  put_field(sink, kFlowLenSum, flow->len_sum);
  put_field(sink, kFlowIatMin, flow->iat_min);
  put_field(sink, kFlowIatMax, flow->iat_max);
  put_field(sink, kFlowIatSum, flow->iat_sum);
}

// The source address is at `at`, and the destination follows it.
OFFRAMP_WALK void put_addresses(Sink* sink, int version, uint32_t protocol, const uint8_t* at) {
  if (!wants(sink, kFlow)) return;
  struct FlowKey* key = flow_key(sink);
  const int words = version == 4 ? 1 : 4;
  for (int i = 0; i < words; ++i) {
    OFFRAMP_LOAD(key->addresses[0][i], at + 4 * i);
    OFFRAMP_LOAD(key->addresses[1][i], at + 4 * (words + i));
  }
  key->version = version;
  key->protocol = protocol;
}

OFFRAMP_WALK void put_ports(Sink* sink, uint32_t protocol, const uint8_t* at) {
  if (!wants(sink, kFlow)) return;
  struct FlowKey* key = flow_key(sink);
  key->ports[0] = load16(at);
  key->ports[1] = load16(at + 2);
  key->protocol = protocol;
}

// Unlike a header, the payload counts byte by byte.
OFFRAMP_WALK void walk_payload(Sink* sink, const struct Cursor* cursor) {
  if (!wants(sink, kPayload)) return;
#pragma GCC unroll 8
  for (int i = 0; i < kPayloadBytes; ++i) {
    if (lacks(cursor, i + 1)) return;
    put_field(sink, (enum FieldId)(kPayloadByte0 + i), cursor->at[i]);
  }
}

OFFRAMP_INLINE bool is_dns_port(uint32_t port) {
  return port == kPortDns || port == kPortMdns || port == kPortLlmnr;
}

OFFRAMP_WALK void walk_udp(Sink* sink, struct Cursor* cursor) {
  if (lacks(cursor, 8)) return;
  const uint8_t* udp = cursor->at;
  put_header(sink, kUdp, udp);
  put_ports(sink, kProtocolUdp, udp);
  cursor->at += 8;
  walk_payload(sink, cursor);

  if (!wants(sink, kDns) || lacks(cursor, 12)) return;
  if (is_dns_port(load16(udp)) || is_dns_port(load16(udp + 2))) put_header(sink, kDns, cursor->at);
}

OFFRAMP_WALK void walk_tcp(Sink* sink, struct Cursor* cursor) {
  if (lacks(cursor, 20)) return;
  put_header(sink, kTcp, cursor->at);
  put_ports(sink, kProtocolTcp, cursor->at);
  const uint32_t words = cursor->at[12] >> 4;
  if (words < 5) return;
  cursor->at += 4 * words;
  walk_payload(sink, cursor);
}

OFFRAMP_WALK void walk_transport(Sink* sink, struct Cursor* cursor, uint32_t protocol) {
  if (protocol == kProtocolTcp) {
    walk_tcp(sink, cursor);
  } else if (protocol == kProtocolUdp) {
    walk_udp(sink, cursor);
  } else if (protocol == kProtocolIcmp) {
    if (!lacks(cursor, 4)) put_header(sink, kIcmp, cursor->at);
  } else if (protocol == kProtocolIcmpv6) {
    if (!lacks(cursor, 4)) put_header(sink, kIcmpv6, cursor->at);
  }
}

// This and the next two return the protocol at the cursor.
OFFRAMP_WALK uint32_t walk_ipv4(Sink* sink, struct Cursor* cursor) {
  const uint8_t* ip = cursor->at;
  const uint32_t words = ip[0] & 15;
  if (words < 5) return kProtocolNone;
  put_header(sink, kIpv4, ip);
  put_field(sink, kNetLen, load16(ip + 2));
  put_addresses(sink, 4, ip[9], ip + 12);
  cursor->at += 4 * words;
  const bool later_fragment = load_bits(ip, 51, 13) != 0;
  return later_fragment ? (uint32_t)kProtocolNone : ip[9];
}

OFFRAMP_WALK uint32_t walk_extensions(Sink* sink, struct Cursor* cursor, uint32_t protocol) {
  for (int i = 0; i < kMaxIpv6Extensions; ++i) {
    cursor->at = rejoin(sink, cursor->at);
    if (lacks(cursor, 8)) break;
    const uint8_t* extension = cursor->at;
    uint32_t bytes = 8 + 8 * extension[1];
    if (protocol == kProtocolHopByHop || protocol == kProtocolDestination) {
      put_field(sink, kIpv6Opt, 1);
    } else if (protocol == kProtocolFragment) {
      if (load_bits(extension, 16, 13) != 0) return kProtocolNone;
      bytes = 8;
    } else if (protocol == kProtocolAuthentication) {
      bytes = 8 + 4 * extension[1];
    } else if (protocol != kProtocolRouting) {
      break;
    }
    if (bytes > kMaxIpv6ExtensionBytes || bytes % 8 != 0) return kProtocolNone;
    protocol = extension[0];
    cursor->at += bytes;
  }
  return protocol;
}

OFFRAMP_WALK uint32_t walk_ipv6(Sink* sink, struct Cursor* cursor) {
  if (lacks(cursor, 40)) return kProtocolNone;
  const uint8_t* ip = cursor->at;
  put_header(sink, kIpv6, ip);
  put_field(sink, kNetLen, load16(ip + 4));
  put_addresses(sink, 6, ip[6], ip + 8);
  cursor->at += 40;
  return walk_extensions(sink, cursor, ip[6]);
}

// The header's own version decides, since MPLS and raw links do not announce one.
OFFRAMP_WALK void walk_ip(Sink* sink, struct Cursor* cursor) {
  if (lacks(cursor, 20)) return;
  const uint32_t version = cursor->at[0] >> 4;
  if (version == 4) {
    walk_transport(sink, cursor, walk_ipv4(sink, cursor));
  } else if (version == 6) {
    const uint32_t protocol = walk_ipv6(sink, cursor);
    cursor->at = rejoin(sink, cursor->at);
    walk_transport(sink, cursor, protocol);
  }
}

// This and the next four return the EtherType of what is at the cursor.
OFFRAMP_WALK uint32_t walk_vlans(Sink* sink, struct Cursor* cursor, uint32_t type) {
  const int reported = type == kTypeServiceVlan ? 1 : 0;
  for (int i = 0; i < kMaxVlanTags; ++i) {
    if (type != kTypeVlan && type != kTypeServiceVlan && type != kTypeOldServiceVlan) break;
    if (lacks(cursor, 4)) return kTypeNone;
    if (i == reported) put_header(sink, kVlan, cursor->at);
    type = load16(cursor->at + 2);
    cursor->at += 4;
  }
  return type;
}

OFFRAMP_WALK uint32_t walk_labels(Sink* sink, struct Cursor* cursor) {
  for (int i = 0; i < kMaxMplsLabels; ++i) {
    if (lacks(cursor, 4)) break;
    if (i == 0) put_header(sink, kMpls, cursor->at);
    const bool bottom = cursor->at[2] & 1;
    cursor->at += 4;
    if (bottom) return kTypeIpv4;
  }
  return kTypeNone;
}

OFFRAMP_INLINE uint32_t walk_snap(struct Cursor* cursor) {
  if (lacks(cursor, 8)) return kTypeNone;
  const uint8_t* llc = cursor->at;
  cursor->at += 8;
  // Only under organisation 0 is the protocol an EtherType.
  if (load32(llc) != (uint32_t)kLlcSnap << 8 || load16(llc + 4) != 0) return kTypeNone;
  return load16(llc + 6);
}

OFFRAMP_INLINE uint32_t walk_pppoe(struct Cursor* cursor) {
  if (lacks(cursor, 8)) return kTypeNone;
  const uint32_t protocol = load16(cursor->at + 6);
  cursor->at += 8;
  return protocol == kPppIpv4 || protocol == kPppIpv6 ? kTypeIpv4 : kTypeNone;
}

OFFRAMP_WALK uint32_t walk_encapsulation(Sink* sink, struct Cursor* cursor, uint32_t type) {
  type = walk_vlans(sink, cursor, type);
  cursor->at = rejoin(sink, cursor->at);
  if (type < kTypeFirst) return walk_snap(cursor);
  if (type == kTypeMpls || type == kTypeMplsMulticast) return walk_labels(sink, cursor);
  if (type == kTypePppoe) return walk_pppoe(cursor);
  return type;
}

// Walks what follows a link's header, which announced `type`.
OFFRAMP_WALK void walk_network(Sink* sink, struct Cursor* cursor, uint32_t type) {
  if (__builtin_expect(type != kTypeIpv4, 0)) {
    type = walk_encapsulation(sink, cursor, type);
    cursor->at = rejoin(sink, cursor->at);
    if (type == kTypeArp && !lacks(cursor, 8)) put_header(sink, kArp, cursor->at);
    if (type != kTypeIpv4 && type != kTypeIpv6) return;
  }
  walk_ip(sink, cursor);
}

OFFRAMP_WALK void walk_ethernet(Sink* sink, const uint8_t* frame, const uint8_t* end) {
  struct Cursor cursor = {frame, end};
  if (lacks(&cursor, 14)) return;
  const uint32_t type = load16(frame + 12);
  put_header(sink, kEthernet, frame);
  if (type >= kTypeFirst) put_field(sink, kEthType, type);
  cursor.at += 14;
  walk_network(sink, &cursor, type);
}

// No walk reads further into an Ethernet frame: tags, labels, IPv6, extensions, TCP and payload.
enum {
  kDeepestByte = 14 + 4 * kMaxVlanTags + 4 * kMaxMplsLabels + 40 +
                 kMaxIpv6Extensions * kMaxIpv6ExtensionBytes + 60 + kPayloadBytes
};
