// The headers that a generated parser extracts.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "packet/fields.h"

namespace offramp {

// IPv4 and TCP options come in words of 4 bytes, and IPv6 extension headers in words of 8.
inline constexpr int kMostOptionWords = 10;

// How far a parser follows IPv6 extension headers.
struct ExtensionDepth {
  int headers = kMaxIpv6Extensions;
  int bytes = kMaxIpv6ExtensionBytes;  // Of each.

  int words_after_first() const { return bytes / 8 - 1; }
  bool operator==(const ExtensionDepth&) const = default;
};

// Which headers lie on the way to the chosen fields.
struct ParsedHeaders {
  bool vlan, mpls, arp, snap, ip, ipv4, ipv4_options, ipv6, extensions;
  bool transport, tcp, udp, icmp, icmpv6, dns, payload;
  ExtensionDepth depth;
};

ParsedHeaders headers_needed(std::span<const Field* const> fields, bool rewrites_dscp);

std::string write_header_types(const ParsedHeaders& parsed, std::string_view own_members);
std::string write_deparser(const ParsedHeaders& parsed);
std::string write_ipv4_checksummed();

// The member that holds a header's field, sliced if it holds more: "diffserv[7:2]".
std::string member_holding(const Field& field);

}  // namespace offramp
