// Frames for tests of every parser. A header is a string, so a frame reads as a sum:
//
//   ethernet(kTypeIpv4) + ipv4(kProtocolUdp) + udp(1024, 53) + "payload"

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "packet/fields.h"
#include "packet/wire.h"
#include "support/byte_source.h"

namespace offramp {

using Frame = std::string;
using Row = std::vector<uint32_t>;

std::string big_endian(uint64_t value, int bytes);

// Hosts are small numbers, which become the end of an address.
Frame ethernet(uint16_t type, uint64_t source = 1);
Frame vlan(uint16_t id, uint16_t type);
Frame snap(uint16_t type, uint32_t organisation = 0);
Frame mpls(uint32_t label, bool bottom);
Frame pppoe(uint16_t protocol);
Frame ipv4(uint8_t protocol, int option_words = 0, uint16_t fragment = 0, uint8_t from = 1,
           uint8_t to = 2);
Frame ipv6(uint8_t next, uint8_t from = 1, uint8_t to = 2);
Frame extension(uint8_t next, int bytes = 8);
Frame authentication(uint8_t next, int bytes = 24);
Frame fragment(uint8_t next, uint16_t offset);
Frame tcp(uint16_t from, uint16_t to, int option_words = 0);
Frame udp(uint16_t from, uint16_t to);

// Stacks of headers up to and past the parsers' depth. Some have bytes changed, and some are cut.
std::vector<Frame> random_frames(size_t count, uint32_t seed);

// Changes a few bytes among the headers, or cuts the frame there.
std::vector<Frame> mutated(std::vector<Frame> frames, uint32_t seed);

// A pcap file, with a millisecond between frames.
std::string capture_of(std::span<const Frame> frames);

// The Ethernet frames of a capture, with zeros for what its snap length cut off.
std::vector<Frame> frames_of(ByteSource capture);

// The same for every capture in and below a folder, in order of name.
std::vector<Frame> frames_below(const Path& folder);

// What the host's parser makes of a capture.
std::vector<Row> rows_of(ByteSource capture, const std::vector<const Field*>& fields);
std::vector<Row> rows_of(std::span<const Frame> frames, const std::vector<const Field*>& fields);

// All that the packet itself holds.
std::vector<const Field*> header_fields();

std::vector<Path> captures_below(const Path& folder);

}  // namespace offramp
