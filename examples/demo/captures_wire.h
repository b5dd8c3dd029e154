// Well-formed frames, with right lengths and checksums, so that Wireshark opens the demo's
// captures.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace offramp::demo {

struct Host {
  uint64_t mac;
  uint32_t address;
  uint8_t ttl;
};

struct Endpoint {
  Host host;
  uint16_t port;
  uint32_t sequence = 1;  // Of the next TCP byte that it sends.
};

enum TcpFlag { kFin = 0x01, kSyn = 0x02, kPush = 0x08, kAck = 0x10 };

std::string arp_request(const Host& from, uint32_t address);
std::string udp_frame(const Endpoint& from, const Endpoint& to, const std::string& payload);
std::string tcp_frame(Endpoint& from, const Endpoint& to, int flags, size_t payload_size);

// A question for the address of example.com, or the answer to it.
std::string dns_message(uint16_t id, bool is_answer);

}  // namespace offramp::demo
