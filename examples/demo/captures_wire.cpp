#include "captures_wire.h"

#include <algorithm>
#include <initializer_list>

#include "packet/wire.h"

namespace offramp::demo {
namespace {

constexpr uint64_t kBroadcast = 0xffff'ffff'ffff;
constexpr size_t kShortestFrame = 60;

struct Number {
  uint64_t value;
  int bytes;
};

std::string pack(std::initializer_list<Number> numbers) {
  std::string text;
  for (const auto& [value, bytes] : numbers) {
    for (int i = bytes - 1; i >= 0; --i) text += static_cast<char>(value >> 8 * i);
  }
  return text;
}

std::string checksum(const std::string& covered) {
  uint32_t sum = 0;
  for (size_t i = 0; i < covered.size(); ++i) {
    sum += static_cast<uint8_t>(covered[i]) << (i % 2 == 0 ? 8 : 0);
  }
  return pack({{0xffff - sum % 0xffff, 2}});
}

std::string ethernet(uint64_t from, uint64_t to, EtherType type, const std::string& content) {
  std::string frame = pack({{to, 6}, {from, 6}, {type, 2}}) + content;
  frame.resize(std::max(frame.size(), kShortestFrame));
  return frame;
}

// Fills in the segment's checksum, which covers the addresses too.
std::string ipv4(const Host& from, const Host& to, IpProtocol protocol, std::string segment) {
  const std::string addresses = pack({{from.address, 4}, {to.address, 4}});
  const std::string covered = addresses + pack({{protocol, 2}, {segment.size(), 2}}) + segment;
  segment.replace(protocol == kProtocolTcp ? 16 : 6, 2, checksum(covered));

  constexpr uint64_t kDontFragment = 0x4000;
  const std::string start = pack(
      {{0x4500, 2}, {20 + segment.size(), 2}, {kDontFragment, 4}, {from.ttl, 1}, {protocol, 1}});
  return ethernet(from.mac, to.mac, kTypeIpv4,
                  start + checksum(start + addresses) + addresses + segment);
}

}  // namespace

std::string arp_request(const Host& from, uint32_t address) {
  const std::string header = pack({{1, 2}, {kTypeIpv4, 2}, {6, 1}, {4, 1}, {1, 2}});
  return ethernet(from.mac, kBroadcast, kTypeArp,
                  header + pack({{from.mac, 6}, {from.address, 4}, {0, 6}, {address, 4}}));
}

std::string udp_frame(const Endpoint& from, const Endpoint& to, const std::string& payload) {
  const std::string header = pack({{from.port, 2}, {to.port, 2}, {8 + payload.size(), 2}, {0, 2}});
  return ipv4(from.host, to.host, kProtocolUdp, header + payload);
}

std::string tcp_frame(Endpoint& from, const Endpoint& to, int flags, size_t payload_size) {
  const std::string header = pack({{from.port, 2},
                                   {to.port, 2},
                                   {from.sequence, 4},
                                   {flags & kAck ? to.sequence : 0, 4},
                                   {0x5000U | flags, 2},
                                   {64240, 2},
                                   {0, 4}});
  from.sequence += payload_size + (flags & (kSyn | kFin) ? 1 : 0);
  return ipv4(from.host, to.host, kProtocolTcp, header + std::string(payload_size, 0));
}

std::string dns_message(uint16_t id, bool is_answer) {
  const std::string question = std::string("\7example\3com") + pack({{0, 1}, {1, 2}, {1, 2}});
  if (!is_answer) return pack({{id, 2}, {0x0100, 2}, {1, 2}, {0, 6}}) + question;
  return pack({{id, 2}, {0x8180, 2}, {1, 2}, {1, 2}, {0, 4}}) + question +
         pack({{0xc00c, 2}, {1, 2}, {1, 2}, {300, 4}, {4, 2}, {0xcb007101, 4}});
}

}  // namespace offramp::demo
