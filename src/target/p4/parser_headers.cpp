#include "target/p4/parser_headers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <vector>

namespace offramp {
namespace {

struct Member {
  std::string_view name;
  int bits;
};

struct HeaderType {
  std::string_view name;
  std::optional<Origin> origin;
  std::vector<Member> members;
};

// clang-format off
const HeaderType kEthernetType{"ethernet_h", kEthernet, {{"dst_addr", 48}, {"src_addr", 48}, {"ether_type", 16}}};
const HeaderType kVlanType{"vlan_h", kVlan, {{"pcp", 3}, {"dei", 1}, {"id", 12}, {"ether_type", 16}}};
const HeaderType kLlcType{"llc_snap_h", {}, {{"llc", 24}, {"organisation", 24}}};
const HeaderType kSnapType{"snap_protocol_h", {}, {{"ether_type", 16}}};
const HeaderType kMplsType{"mpls_h", kMpls, {{"label", 20}, {"exp", 3}, {"bottom", 1}, {"ttl", 8}}};
const HeaderType kPppoeType{"pppoe_h", {}, {{"version_type", 8}, {"code", 8}, {"session", 16}, {"length", 16}, {"protocol", 16}}};
const HeaderType kArpType{"arp_h", kArp, {{"hardware", 16}, {"protocol", 16}, {"address_lengths", 16}, {"opcode", 16}}};
const HeaderType kIpv4Type{"ipv4_h", kIpv4, {
    {"version", 4}, {"ihl", 4}, {"diffserv", 8}, {"total_len", 16}, {"identification", 16}, {"flags", 3},
    {"frag_offset", 13}, {"ttl", 8}, {"protocol", 8}, {"checksum", 16}, {"src_addr", 32}, {"dst_addr", 32}}};
const HeaderType kOptionWordType{"option_word_h", {}, {{"data", 32}}};
const HeaderType kIpv6Type{"ipv6_h", kIpv6, {
    {"version", 4}, {"traffic_class", 8}, {"flow_label", 20}, {"payload_len", 16}, {"next_header", 8},
    {"hop_limit", 8}, {"src_addr", 128}, {"dst_addr", 128}}};
const HeaderType kExtensionType{"extension_h", {}, {{"next_header", 8}, {"length", 8}, {"frag_offset", 13}, {"rest", 35}}};
const HeaderType kExtensionWordType{"extension_word_h", {}, {{"data", 64}}};
const HeaderType kTcpType{"tcp_h", kTcp, {
    {"src_port", 16}, {"dst_port", 16}, {"seq_no", 32}, {"ack_no", 32}, {"data_offset", 4}, {"flags", 12},
    {"window", 16}, {"checksum", 16}, {"urgent_ptr", 16}}};
const HeaderType kUdpType{"udp_h", kUdp, {{"src_port", 16}, {"dst_port", 16}, {"length", 16}, {"checksum", 16}}};
const HeaderType kIcmpType{"icmp_h", kIcmp, {{"kind", 8}, {"code", 8}, {"checksum", 16}}};
const HeaderType kIcmpv6Type{"icmpv6_h", kIcmpv6, kIcmpType.members};
const HeaderType kDnsType{"dns_h", kDns, {
    {"id", 16}, {"flags", 16}, {"questions", 16}, {"answers", 16}, {"authorities", 16}, {"additionals", 16}}};
// clang-format on

// A member of `headers_t`, which is an array if `count` is more than 1.
struct Instance {
  const HeaderType* type;
  std::string name;
  int count;
};

// In the order of the wire.
std::vector<Instance> instances_of(const ParsedHeaders& parsed) {
  std::vector<Instance> instances;
  const auto add = [&](bool needed, const HeaderType& type, std::string name, int count = 1) {
    if (needed && count > 0) instances.push_back({&type, std::move(name), count});
  };
  add(true, kEthernetType, "ethernet");
  add(parsed.vlan, kVlanType, "vlan", kMaxVlanTags);
  add(parsed.snap, kLlcType, "llc_snap");
  add(parsed.snap, kSnapType, "snap_protocol");
  add(parsed.mpls, kMplsType, "mpls", kMaxMplsLabels);
  add(parsed.ip, kPppoeType, "pppoe");
  add(parsed.arp, kArpType, "arp");
  add(parsed.ipv4, kIpv4Type, "ipv4");
  add(parsed.ipv4_options, kOptionWordType, "ipv4_options", kMostOptionWords);
  add(parsed.ipv6, kIpv6Type, "ipv6");
  for (int i = 0; i < parsed.depth.headers; ++i) {
    add(parsed.extensions, kExtensionType, fmt::format("ext{}", i));
    add(parsed.extensions, kExtensionWordType, fmt::format("ext{}_body", i),
        parsed.depth.words_after_first());
  }
  add(parsed.tcp, kTcpType, "tcp");
  add(parsed.payload, kOptionWordType, "tcp_options", kMostOptionWords);
  add(parsed.udp, kUdpType, "udp");
  add(parsed.dns, kDnsType, "dns");
  add(parsed.icmp, kIcmpType, "icmp");
  add(parsed.icmpv6, kIcmpv6Type, "icmpv6");
  return instances;
}

std::string write_type(const HeaderType& type) {
  std::string text = fmt::format("header {} {{\n", type.name);
  for (const Member& member : type.members) {
    text += fmt::format("    {:<8} {};\n", fmt::format("bit<{}>", member.bits), member.name);
  }
  return text + "}\n\n";
}

}  // namespace

ParsedHeaders headers_needed(std::span<const Field* const> fields, bool rewrites_dscp) {
  const auto from = [&](Origin origin) { return any_from(fields, origin); };
  const auto chosen = [&](FieldId id) { return std::ranges::count(fields, id, &Field::id) > 0; };

  ParsedHeaders parsed{};
  parsed.payload = from(kPayload);
  parsed.dns = from(kDns);
  parsed.tcp = from(kTcp) || from(kFlow) || parsed.payload;
  parsed.udp = from(kUdp) || from(kFlow) || parsed.payload || parsed.dns;
  parsed.icmp = from(kIcmp);
  parsed.icmpv6 = from(kIcmpv6);
  parsed.transport = parsed.tcp || parsed.udp || parsed.icmp || parsed.icmpv6;
  parsed.extensions = parsed.transport || chosen(kIpv6Opt);
  parsed.ipv6 = from(kIpv6) || chosen(kNetLen) || parsed.extensions || rewrites_dscp;
  parsed.ipv4_options = parsed.transport || rewrites_dscp;
  parsed.ipv4 = from(kIpv4) || chosen(kNetLen) || parsed.ipv4_options;
  parsed.ip = parsed.ipv4 || parsed.ipv6;
  parsed.arp = from(kArp);
  parsed.snap = parsed.ip || parsed.arp;
  parsed.mpls = from(kMpls) || parsed.ip;
  parsed.vlan = from(kVlan) || parsed.mpls || parsed.snap;
  return parsed;
}

std::string write_header_types(const ParsedHeaders& parsed, std::string_view own_members) {
  std::string types;
  std::string members;
  std::vector<const HeaderType*> written;
  for (const auto& [type, name, count] : instances_of(parsed)) {
    if (std::ranges::count(written, type) == 0) types += write_type(*type);
    written.push_back(type);
    const std::string array = count > 1 ? fmt::format("[{}]", count) : "";
    members += fmt::format("    {:<19} {};\n", std::string(type->name) + array, name);
  }
  return fmt::format("{}struct headers_t {{\n{}{}}}\n", types, members, own_members);
}

std::string write_deparser(const ParsedHeaders& parsed) {
  std::string text;
  for (const Instance& instance : instances_of(parsed)) {
    text += fmt::format("packet.emit(hdr.{});\n", instance.name);
  }
  return text;
}

std::string write_ipv4_checksummed() {
  std::vector<std::string> covered;
  for (const Member& member : kIpv4Type.members) {
    if (member.name != "checksum") covered.push_back(fmt::format("hdr.ipv4.{}", member.name));
  }
  for (int i = 0; i < kMostOptionWords; ++i) {
    covered.push_back(fmt::format("hdr.ipv4_options[{}].data", i));
  }
  return fmt::format("{}", fmt::join(covered, ",\n"));
}

std::string member_holding(const Field& field) {
  const int bits = field.bits - field.shift;
  for (const Instance& instance : instances_of(headers_needed(std::array{&field}, false))) {
    if (instance.type->origin != field.origin) continue;
    int end = 0;
    for (const Member& member : instance.type->members) {
      end += member.bits;
      const int low = end - field.offset - bits;
      if (low < 0) continue;
      if (bits == member.bits) return std::string(member.name);
      return fmt::format("{}[{}:{}]", member.name, low + bits - 1, low);
    }
  }
  throw std::logic_error(fmt::format("no P4 header holds {}", field.name));
}

}  // namespace offramp
