#include "packet/links.h"

#include <algorithm>

namespace offramp {
namespace {

using Bytes = std::span<const uint8_t>;

constexpr uint32_t kTypeLlc = 0;

MacAddress load_mac(const uint8_t* at) { return MacAddress{load16(at)} << 32 | load32(at + 2); }

size_t load16_little(const uint8_t* at) { return at[0] | at[1] << 8; }

LinkHeader ethernet(Bytes bytes) {
  if (bytes.size() < 14) return {};
  return {14, load16(&bytes[12]), {load_mac(&bytes[6]), load_mac(&bytes[0])}};
}

// The address family is in the byte order of the machine that captured, and each BSD has its own
// number for IPv6. Some systems write an EtherType instead.
LinkHeader loopback(Bytes bytes) {
  if (bytes.size() < 4) return {};
  if (const uint32_t type = load16(&bytes[2]); type >= kTypeFirst) return {4, type};
  const int family = bytes[0] | bytes[3];
  const bool is_ip = family == 2 || family == 24 || family == 28 || family == 30;
  return {4, is_ip ? kTypeIpv4 : kTypeNone};
}

LinkHeader ppp(Bytes bytes) {
  if (bytes.size() < 4) return {};
  const size_t framing = load16(&bytes[0]) == 0xff03 ? 2 : 0;
  const uint32_t protocol = load16(&bytes[framing]);
  return {framing + 2, protocol == kPppIpv4 || protocol == kPppIpv6 ? kTypeIpv4 : kTypeNone};
}

LinkHeader cisco_hdlc(Bytes bytes) {
  if (bytes.size() < 4) return {};
  return {4, load16(&bytes[2])};
}

// Where the two versions of Linux's cooked header keep things.
struct CookedLayout {
  size_t size, protocol, address_length, address;
};

LinkHeader linux_cooked(Bytes bytes, const CookedLayout& layout) {
  if (bytes.size() < layout.size) return {};
  constexpr uint32_t kLinuxLlc = 4;
  LinkHeader header{layout.size, load16(&bytes[layout.protocol])};
  if (header.type < kTypeFirst && header.type != kLinuxLlc) header.type = kTypeNone;
  if (bytes[layout.address_length] == 6) header.addresses.source = load_mac(&bytes[layout.address]);
  return header;
}

// A data frame has up to four addresses. Which are the two ends depends on whether it goes to or
// comes from an access point.
LinkHeader wifi(Bytes bytes, bool padded) {
  if (bytes.size() < 32) return {};
  const bool is_data = (bytes[0] & 0x4f) == 0x08;
  if (!is_data) return {};
  const bool has_qos = bytes[0] & 0x80;
  const bool to_access_point = bytes[1] & 0x01;
  const bool from_access_point = bytes[1] & 0x02;
  const bool encrypted = bytes[1] & 0x40;
  const bool has_ht_control = has_qos && (bytes[1] & 0x80);
  const bool later_fragment = bytes[22] & 0x0f;

  size_t size = to_access_point && from_access_point ? 30 : 24;
  const bool aggregate = has_qos && (bytes[size] & 0x80);
  size += (has_qos ? 2 : 0) + (has_ht_control ? 4 : 0);
  if (padded) size += size % 4;
  if (aggregate) size += 14;  // The header of its first frame.

  const size_t source = !from_access_point ? 10 : to_access_point ? 24 : 16;
  const size_t destination = to_access_point ? 16 : 4;
  return {std::min(size, bytes.size()),
          encrypted || later_fragment ? uint32_t{kTypeNone} : kTypeLlc,
          {load_mac(&bytes[source]), load_mac(&bytes[destination])}};
}

// Whether radiotap says that the 802.11 header is padded to whole words. Its flags follow the
// bitmaps of what is present and, if there is one, an aligned clock.
bool announces_padding(Bytes radiotap) {
  const bool has_clock = radiotap[4] & 0x01;
  const bool has_flags = radiotap[4] & 0x02;
  size_t at = 8;
  while (at < radiotap.size() && (radiotap[at - 1] & 0x80)) at += 4;
  if (has_clock) at += at % 8 + 8;
  return has_flags && at < radiotap.size() && (radiotap[at] & 0x20);
}

// Radiotap and PPI both put a header that states its own length before the 802.11 frame.
LinkHeader radio(Bytes bytes, Link link) {
  if (bytes.size() < 8) return {};
  const size_t size = load16_little(&bytes[2]);
  if (size < 8 || size > bytes.size()) return {};
  if (link == Link::kPpi && Link(load16_little(&bytes[4])) != Link::kWifi) return {};

  const bool padded = link == Link::kRadiotap && announces_padding(bytes.first(size));
  LinkHeader header = wifi(bytes.subspan(size), padded);
  header.size += size;
  return header;
}

}  // namespace

LinkHeader read_link_header(const Packet& packet) {
  switch (packet.link) {
    case Link::kEthernet:
      return ethernet(packet.bytes);
    case Link::kRawIp:
    case Link::kRawIpOld:
    case Link::kRawIpOpenBsd:
    case Link::kIpv4:
    case Link::kIpv6:
      return {0, kTypeIpv4};
    case Link::kLoopback:
    case Link::kLoopbackOpenBsd:
      return loopback(packet.bytes);
    case Link::kPpp:
    case Link::kPppHdlc:
      return ppp(packet.bytes);
    case Link::kCiscoHdlc:
      return cisco_hdlc(packet.bytes);
    case Link::kLinuxCooked:
      return linux_cooked(packet.bytes,
                          {.size = 16, .protocol = 14, .address_length = 5, .address = 6});
    case Link::kLinuxCooked2:
      return linux_cooked(packet.bytes,
                          {.size = 20, .protocol = 0, .address_length = 11, .address = 12});
    case Link::kWifi:
      return wifi(packet.bytes, false);
    case Link::kRadiotap:
    case Link::kPpi:
      return radio(packet.bytes, packet.link);
  }
  return {};
}

MacAddresses mac_addresses(const Packet& packet) { return read_link_header(packet).addresses; }

}  // namespace offramp
