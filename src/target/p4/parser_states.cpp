// Tofino's parser shapes these states. It cannot compute a length, compares at most four bytes at
// once, and cannot clear a field that it has set. So loops are unrolled, a header of variable
// length has a state for each word, and a field is set only where it is known to be present.

#include "target/p4/parser_states.h"

#include <fmt/format.h>

#include <algorithm>

#include "target/p4/parser.h"
#include "target/p4/parser_syntax.h"

namespace offramp {
namespace {

using namespace parser_syntax;

class States {
 public:
  States(std::span<const Field* const> fields, const ParsedHeaders& parsed)
      : fields_(fields), parsed_(parsed) {}

  std::string write() const {
    std::string text = ethernet();
    if (parsed_.vlan) text += vlans();
    if (parsed_.snap) text += snap();
    for (int i = 0; parsed_.mpls && i < kMaxMplsLabels; ++i) text += mpls(i);
    if (parsed_.arp) text += last_header("arp", kArp);
    if (parsed_.ip) text += pppoe() + ip();
    if (parsed_.ipv4) text += ipv4();
    if (parsed_.ipv6) text += ipv6();
    for (int i = 0; parsed_.extensions && i < parsed_.depth.headers; ++i) text += extension(i);
    if (parsed_.extensions && is_shallow()) {
      text += state("too_long", "    meta.too_long = 1;\n" + go_to("accept"));
    }
    if (parsed_.tcp) text += tcp();
    if (parsed_.udp) text += udp();
    if (parsed_.dns) text += last_header("dns", kDns);
    if (parsed_.icmp) text += last_header("icmp", kIcmp);
    if (parsed_.icmpv6) text += last_header("icmpv6", kIcmpv6);
    text.pop_back();
    return text;
  }

 private:
  bool is_shallow() const { return parsed_.depth != ExtensionDepth(); }

  std::string set(FieldId id, std::string_view value) const {
    if (std::ranges::count(fields_, id, &Field::id) == 0) return "";
    const Field& field = kFields[id];
    const std::string slice =
        field.shift > 0 ? fmt::format("[{}:{}]", field.bits - 1, field.shift) : "";
    return fmt::format("    meta.{}{} = {};\n", member_name(field), slice, value);
  }

  // Extracts a header and sets its fields.
  std::string read(std::string_view header, Origin origin) const {
    std::string text = extract(header);
    for (const Field* field : fields_) {
      if (field->origin != origin) continue;
      text += set(field->id, fmt::format("hdr.{}.{}", header, member_holding(*field)));
    }
    return text;
  }

  std::string last_header(const std::string& header, Origin origin) const {
    return state("parse_" + header, read(header, origin) + go_to("accept"));
  }

  Cases network_cases() const {
    return {{"TYPE_IPV4", "parse_ip", parsed_.ip},
            {"TYPE_IPV6", "parse_ip", parsed_.ip},
            {"TYPE_ARP", "parse_arp", parsed_.arp}};
  }

  // What may follow the Ethernet header or a tag. The states are for a next tag; "" if none may
  // come.
  Cases ether_type_cases(const std::string& vlan, const std::string& service_vlan) const {
    const bool more = parsed_.vlan && !vlan.empty();
    return network_cases() + Cases{{"TYPE_VLAN", vlan, more},
                                   {"TYPE_SERVICE_VLAN", service_vlan, more},
                                   {"TYPE_OLD_SERVICE_VLAN", vlan, more},
                                   {"TYPE_MPLS", "parse_mpls0", parsed_.mpls},
                                   {"TYPE_MPLS_MULTICAST", "parse_mpls0", parsed_.mpls},
                                   {"TYPE_PPPOE", "parse_pppoe", parsed_.ip}};
  }

  static Cases length_cases(const std::string& target, bool needed) {
    return {{"0x0000 &&& 0xfc00", target, needed}, {"0x0400 &&& 0xfe00", target, needed}};
  }

  std::string ethernet() const {
    std::string zeros;
    for (const Field* field : fields_) {
      if (field->origin == kDevice) continue;
      zeros += fmt::format("    meta.{} = 0;\n", member_name(*field));
    }
    const std::string header = read("ethernet", kEthernet);
    const Cases cases = ether_type_cases(
        "parse_vlan0", any_from(fields_, kVlan) ? "parse_service_vlan" : "parse_vlan0");
    return "// An absent field is 0. Below 0x0600, the type is the length of an 802.3 frame.\n" +
           state("parse_ethernet",
                 zeros + select("packet.lookahead<bit<112>>()[15:0]",
                                length_cases("parse_802_3", true), "parse_ethernet_2")) +
           state("parse_ethernet_2", header + set(kEthType, "hdr.ethernet.ether_type") +
                                         select("hdr.ethernet.ether_type", cases)) +
           state("parse_802_3", header + go_to(parsed_.snap ? "parse_llc" : "accept"));
  }

  std::string vlan(const std::string& name, int index, bool reported,
                   const std::string& next) const {
    const std::string tag = fmt::format("vlan[{}]", index);
    const Cases cases = ether_type_cases(next, next) + length_cases("parse_llc", parsed_.snap);
    return state(name, (reported ? read(tag, kVlan) : extract(tag)) +
                           select("hdr." + tag + ".ether_type", cases));
  }

  std::string vlans() const {
    const auto name = [](int i) { return i < kMaxVlanTags ? fmt::format("parse_vlan{}", i) : ""; };
    std::string text;
    for (int i = 0; i < kMaxVlanTags; ++i) text += vlan(name(i), i, i == 0, name(i + 1));
    if (!any_from(fields_, kVlan)) return text;
    return text + "// Behind a service tag, the fields are those of the customer's tag.\n" +
           vlan("parse_service_vlan", 0, false, "parse_customer_vlan") +
           vlan("parse_customer_vlan", 1, true, name(2));
  }

  std::string snap() const {
    return state("parse_llc", select("packet.lookahead<bit<24>>()", {{"LLC_SNAP", "parse_snap"}})) +
           "// Only under organisation 0 is the protocol an EtherType.\n" +
           state("parse_snap", extract("llc_snap") + select("hdr.llc_snap.organisation",
                                                            {{"0", "parse_snap_protocol"}})) +
           state(
               "parse_snap_protocol",
               extract("snap_protocol") + select("hdr.snap_protocol.ether_type", network_cases()));
  }

  std::string mpls(int index) const {
    const std::string label = fmt::format("mpls[{}]", index);
    const Cases cases = {{"1", "parse_ip", parsed_.ip},
                         {"0", fmt::format("parse_mpls{}", index + 1), index + 1 < kMaxMplsLabels}};
    return state(fmt::format("parse_mpls{}", index),
                 (index == 0 ? read(label, kMpls) : extract(label)) +
                     select("hdr." + label + ".bottom", cases));
  }

  static std::string pppoe() {
    return state("parse_pppoe",
                 extract("pppoe") + select("hdr.pppoe.protocol",
                                           {{"PPP_IPV4", "parse_ip"}, {"PPP_IPV6", "parse_ip"}}));
  }

  std::string ip() const {
    return "// The version decides. An IPv4 header has at least five words.\n" +
           state("parse_ip", select("packet.lookahead<bit<8>>()",
                                    {{"0x45", "parse_ipv4", parsed_.ipv4},
                                     {"0x46 &&& 0xfe", "parse_ipv4", parsed_.ipv4},
                                     {"0x48 &&& 0xf8", "parse_ipv4", parsed_.ipv4},
                                     {"0x60 &&& 0xf0", "parse_ipv6", parsed_.ipv6}}));
  }

  Cases transport_cases() const {
    return {{"PROTO_TCP", "parse_tcp", parsed_.tcp},
            {"PROTO_UDP", "parse_udp", parsed_.udp},
            {"PROTO_ICMP", "parse_icmp", parsed_.icmp},
            {"PROTO_ICMPV6", "parse_icmpv6", parsed_.icmpv6}};
  }

  std::string ipv4() const {
    const std::string header = read("ipv4", kIpv4) + set(kNetLen, "hdr.ipv4.total_len");
    if (!parsed_.ipv4_options) return state("parse_ipv4", header + go_to("accept"));

    Cases first_fragment = transport_cases();
    for (Case& c : first_fragment) c.match = fmt::format("(0, {})", c.match);
    const Cases lengths = by_length("ipv4_options", kMostOptionWords, "after_ipv4", 5, 1);
    return state("parse_ipv4", header + select("hdr.ipv4.ihl", lengths)) +
           "// Options are kept only to be sent on. Each state is named for the words that are "
           "left.\n" +
           word_states("ipv4_options", kMostOptionWords, "after_ipv4") +
           "// Only the first fragment has a transport header.\n" +
           state("after_ipv4", select("hdr.ipv4.frag_offset, hdr.ipv4.protocol", first_fragment));
  }

  // What may follow the IPv6 header and `count` extension headers.
  Cases next_header_cases(int count) const {
    if (!parsed_.extensions || count == kMaxIpv6Extensions) return transport_cases();
    const auto next = [&](std::string_view kind) {
      return count < parsed_.depth.headers ? fmt::format("parse_ext{}_{}", count, kind)
                                           : "too_long";
    };
    return transport_cases() + Cases{{"PROTO_HOP_BY_HOP", next("options")},
                                     {"PROTO_DESTINATION", next("options")},
                                     {"PROTO_ROUTING", next("routing")},
                                     {"PROTO_FRAGMENT", next("fragment")},
                                     {"PROTO_AUTHENTICATION", next("authentication")}};
  }

  std::string ipv6() const {
    return state("parse_ipv6", read("ipv6", kIpv6) + set(kNetLen, "hdr.ipv6.payload_len") +
                                   select("hdr.ipv6.next_header", next_header_cases(0)));
  }

  std::string extension(int index) const {
    const std::string ext = fmt::format("ext{}", index);
    const std::string name = "parse_" + ext;
    const std::string body = ext + "_body";
    const std::string after = "after_" + ext;
    const auto by_words = [&](int step) {
      return select("hdr." + ext + ".length",
                    by_length(body, parsed_.depth.words_after_first(), after, 0, step),
                    is_shallow() ? "too_long" : "accept");
    };
    const std::string first_fragment = select("hdr." + ext + ".frag_offset", {{"0", after}});
    return fmt::format("// IPv6 extension header {} of at most {}, of up to {} bytes.\n", index + 1,
                       parsed_.depth.headers, parsed_.depth.bytes) +
           state(name + "_options", extract(ext) + set(kIpv6Opt, "1") + go_to("parse_" + body)) +
           state(name + "_routing", extract(ext) + go_to("parse_" + body)) +
           state(name + "_fragment", extract(ext) + first_fragment) +
           state(name + "_authentication", extract(ext) + by_words(2)) +
           state("parse_" + body, by_words(1)) +
           word_states(body, parsed_.depth.words_after_first(), after) +
           state(after, select("hdr." + ext + ".next_header", next_header_cases(index + 1)));
  }

  // In the order of the bytes, so that a short payload gives those that it has.
  std::string payload_bytes() const {
    std::string text;
    for (const Field& field : kFields) {
      if (field.origin != kPayload) continue;
      text += set(field.id, fmt::format("packet.lookahead<bit<{}>>()[7:0]", field.offset + 8));
    }
    return text;
  }

  std::string tcp() const {
    if (!parsed_.payload) return last_header("tcp", kTcp);
    const Cases lengths = by_length("tcp_options", kMostOptionWords, "parse_tcp_payload", 5, 1);
    return state("parse_tcp", read("tcp", kTcp) + select("hdr.tcp.data_offset", lengths)) +
           word_states("tcp_options", kMostOptionWords, "parse_tcp_payload") +
           state("parse_tcp_payload", payload_bytes() + go_to("accept"));
  }

  std::string udp() const {
    Cases dns;
    for (const char* port : {"PORT_DNS", "PORT_MDNS", "PORT_LLMNR"}) {
      dns.push_back({fmt::format("({}, _)", port), "parse_dns", parsed_.dns});
      dns.push_back({fmt::format("(_, {})", port), "parse_dns", parsed_.dns});
    }
    return state("parse_udp", read("udp", kUdp) + payload_bytes() +
                                  select("hdr.udp.src_port, hdr.udp.dst_port", dns));
  }

  std::span<const Field* const> fields_;
  ParsedHeaders parsed_;
};

}  // namespace

std::string write_states(std::span<const Field* const> fields, const ParsedHeaders& parsed) {
  return States(fields, parsed).write();
}

}  // namespace offramp
