#include "target/p4/parser.h"

#include <algorithm>

#include "packet/wire.h"
#include "support/error.h"
#include "target/p4/parser_headers.h"
#include "target/p4/parser_states.h"

namespace offramp {
namespace {

// The new checksum is ~(~old checksum + ~old word + new word), as in RFC 1624. The word's other
// bits cancel out, and 0xff03 is what they leave.
constexpr std::string_view kMendChecksum =
    R"(    // Mend the checksum for the changed bits alone (RFC 1624).
    bit<32> sum = (bit<32>)(~hdr.ipv4.checksum) + 0xff03 + (bit<32>)(~hdr.ipv4.diffserv & 0xfc)
                  + ((bit<32>){0} << 2);
    sum = (sum & 0xffff) + (sum >> 16);
    hdr.ipv4.checksum = ~(bit<16>)(sum + (sum >> 16));
)";

constexpr std::string_view kRewriteDscp = R"(if (hdr.ipv4.isValid()) {{
{1}    hdr.ipv4.diffserv[7:2] = {0};
}} else if (hdr.ipv6.isValid()) {{
    hdr.ipv6.traffic_class[7:2] = {0};
}}
)";

struct Constant {
  int bits;
  std::string_view name;
  int value;
};

constexpr Constant kConstants[] = {
    {16, "TYPE_IPV4", kTypeIpv4},
    {16, "TYPE_IPV6", kTypeIpv6},
    {16, "TYPE_ARP", kTypeArp},
    {16, "TYPE_VLAN", kTypeVlan},
    {16, "TYPE_SERVICE_VLAN", kTypeServiceVlan},
    {16, "TYPE_OLD_SERVICE_VLAN", kTypeOldServiceVlan},
    {16, "TYPE_MPLS", kTypeMpls},
    {16, "TYPE_MPLS_MULTICAST", kTypeMplsMulticast},
    {16, "TYPE_PPPOE", kTypePppoe},
    {24, "LLC_SNAP", kLlcSnap},
    {16, "PPP_IPV4", kPppIpv4},
    {16, "PPP_IPV6", kPppIpv6},
    {8, "PROTO_HOP_BY_HOP", kProtocolHopByHop},
    {8, "PROTO_ICMP", kProtocolIcmp},
    {8, "PROTO_TCP", kProtocolTcp},
    {8, "PROTO_UDP", kProtocolUdp},
    {8, "PROTO_ROUTING", kProtocolRouting},
    {8, "PROTO_FRAGMENT", kProtocolFragment},
    {8, "PROTO_AUTHENTICATION", kProtocolAuthentication},
    {8, "PROTO_ICMPV6", kProtocolIcmpv6},
    {8, "PROTO_DESTINATION", kProtocolDestination},
    {16, "PORT_DNS", kPortDns},
    {16, "PORT_MDNS", kPortMdns},
    {16, "PORT_LLMNR", kPortLlmnr},
};

// Only those that the states use.
std::string write_protocol_constants(std::string_view states) {
  std::string text;
  for (const auto& [bits, name, value] : kConstants) {
    const auto ends_with = [&, word = std::string(name)](char next) {
      return states.find(word + next) != std::string_view::npos;
    };
    if (std::ranges::none_of(std::string_view(":,)"), ends_with)) continue;
    const bool decimal = name.starts_with("PROTO") || name.starts_with("PORT");
    text += fmt::format("const {:<7} {:<21} = {};\n", fmt::format("bit<{}>", bits), name,
                        decimal ? std::to_string(value) : fmt::format("{:#06x}", value));
  }
  return text.empty() ? text : text + "\n";
}

}  // namespace

ParserText write_parser(std::span<const Field* const> fields, bool rewrites_dscp,
                        std::string_view own_members, ExtensionDepth depth) {
  ParsedHeaders parsed = headers_needed(fields, rewrites_dscp);
  parsed.depth = depth;
  const std::string states = write_states(fields, parsed);
  return {.types = write_protocol_constants(states) + write_header_types(parsed, own_members),
          .states = states,
          .deparser = write_deparser(parsed),
          .ipv4_checksummed = rewrites_dscp ? write_ipv4_checksummed() : ""};
}

std::string member_name(const Field& field) {
  std::string name(field.name);
  std::ranges::replace(name, '.', '_');
  return name;
}

std::string write_device_fields(std::span<const Field* const> fields, const DeviceValues& device) {
  std::string text;
  for (const Field* field : fields) {
    if (field->origin != kDevice) continue;
    const std::string& value = field->id == kFrameLen ? device.frame_length : device.ingress_port;
    if (value.empty()) {
      throw Error("this target does not know {} where it classifies; train {}", field->name,
                  field->id == kFrameLen ? "with net.len in its place" : "without that field");
    }
    text += fmt::format("meta.{} = (bit<{}>){};\n", member_name(*field), field->bits, value);
  }
  return text;
}

std::string write_dscp_rewrite(std::string_view dscp, bool mends_checksum) {
  return fmt::format(kRewriteDscp, dscp, mends_checksum ? fmt::format(kMendChecksum, dscp) : "");
}

}  // namespace offramp
