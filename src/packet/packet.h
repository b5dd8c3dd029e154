#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace offramp {

// What a packet starts with, as numbered in capture files. Other numbers occur too.
enum class Link : uint16_t {
  kLoopback = 0,
  kEthernet = 1,
  kPpp = 9,
  kRawIpOld = 12,
  kRawIpOpenBsd = 14,
  kPppHdlc = 50,
  kRawIp = 101,
  kCiscoHdlc = 104,
  kWifi = 105,
  kLoopbackOpenBsd = 108,
  kLinuxCooked = 113,
  kRadiotap = 127,
  kPpi = 192,
  kIpv4 = 228,
  kIpv6 = 229,
  kLinuxCooked2 = 276,
};

struct Packet {
  std::span<const uint8_t> bytes;  // As captured, so perhaps fewer than `length`.
  uint64_t time = 0;               // Nanoseconds since 1970.
  uint32_t length = 0;             // On the wire.
  Link link = Link::kEthernet;
  uint16_t interface = 0;
};

// The first byte on the wire is the most significant of 48 bits.
using MacAddress = uint64_t;

// Ethernet and 802.11 have both; a Linux cooked capture has the source.
struct MacAddresses {
  std::optional<MacAddress> source;
  std::optional<MacAddress> destination;
};

MacAddresses mac_addresses(const Packet& packet);

}  // namespace offramp
