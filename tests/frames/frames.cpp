#include "frames/frames.h"

#include <algorithm>
#include <random>

#include "packet/capture_writer.h"
#include "packet/field_reader.h"

namespace offramp {
namespace {

// Builds frames from the inside out, since each header names the one that follows it.
class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  Frame frame() {
    auto [type, frame] = encapsulated();
    for (int tags = depth(kMaxVlanTags); tags > 0; --tags) {
      frame.insert(0, vlan(below(65536), type));
      type = one_of({kTypeVlan, kTypeServiceVlan, kTypeOldServiceVlan});
    }
    return ethernet(type) + frame;
  }

  void mutate(Frame& frame) {
    const size_t reach = std::min<size_t>(frame.size(), one_of({24, 64, 400}));
    if (below(3) == 0) return frame.resize(1 + below(reach));
    for (int i = below(3); i >= 0; --i) {
      char& byte = frame[below(reach)];
      byte = static_cast<char>(below(2) == 0 ? below(256) : byte ^ 1 << below(8));
    }
  }

  uint32_t below(size_t limit) { return random_() % limit; }

 private:
  struct Layer {
    int kind;
    Frame bytes;
  };

  int one_of(std::initializer_list<int> choices) { return choices.begin()[below(choices.size())]; }

  // Often none, and at times one more than the parsers take.
  int depth(int most) { return below(2) == 0 ? 0 : below(most + 2); }

  Frame noise(size_t size) {
    Frame bytes(size, 0);
    for (char& byte : bytes) byte = static_cast<char>(random_());
    return bytes;
  }

  int port() { return one_of({53, 80, 443, 5353, 5355, static_cast<int>(below(65536))}); }

  Layer transport() {
    const int protocol = one_of({kProtocolTcp, kProtocolTcp, kProtocolUdp, kProtocolUdp,
                                 kProtocolIcmp, kProtocolIcmpv6, 47});
    const int from = port();
    const int to = port();
    Frame bytes;
    if (protocol == kProtocolUdp) bytes = udp(from, to);
    if (protocol == kProtocolTcp) {
      bytes = tcp(from, to, depth(9));
      bytes.replace(4, 8, noise(8));
      bytes.replace(13, 7, noise(7));
    }
    return {protocol, bytes + noise(below(24))};
  }

  Layer behind_extension(const Layer& inner) {
    const int kind = one_of({kProtocolHopByHop, kProtocolDestination, kProtocolRouting,
                             kProtocolFragment, kProtocolAuthentication});
    const int bytes = 8 + 8 * depth(kMaxIpv6ExtensionBytes / 8 - 1);
    if (kind == kProtocolFragment) return {kind, fragment(inner.kind, below(8) / 7) + inner.bytes};
    if (kind != kProtocolAuthentication) return {kind, extension(inner.kind, bytes) + inner.bytes};
    return {kind, authentication(inner.kind, bytes + one_of({0, 0, 0, 4})) + inner.bytes};
  }

  Layer network() {
    Layer inner = transport();
    if (below(16) == 0) return {kTypeArp, noise(28)};
    if (below(2) == 0) {
      const int fragment = one_of({0, 0, 0x4000, 0x4000, 0x2000, 0x2001, 0x1000});
      return {kTypeIpv4,
              ipv4(inner.kind, depth(9), fragment).replace(1, 5, noise(5)) + inner.bytes};
    }
    for (int i = depth(kMaxIpv6Extensions); i > 0; --i) inner = behind_extension(inner);
    return {kTypeIpv6, ipv6(inner.kind).replace(1, 5, noise(5)) + inner.bytes};
  }

  Layer encapsulated() {
    auto [type, bytes] = network();
    switch (below(8)) {
      case 0:
        return {one_of({0, 100, 1500, 0x5ff}), snap(type, below(8) / 7) + bytes};
      case 1:
        return {kTypePppoe, pppoe(one_of({kPppIpv4, kPppIpv6, 0xc021})) + bytes};
      case 2:
        bytes.insert(0, mpls(below(1 << 20), true));
        for (int i = depth(kMaxMplsLabels - 1); i > 0; --i) bytes.insert(0, mpls(i, false));
        return {one_of({kTypeMpls, kTypeMplsMulticast}), bytes};
      default:
        return {type, bytes};
    }
  }

  std::mt19937 random_;
};

}  // namespace

std::string big_endian(uint64_t value, int bytes) {
  std::string text(bytes, 0);
  for (int i = bytes - 1; i >= 0; --i, value >>= 8) text[i] = static_cast<char>(value);
  return text;
}

Frame ethernet(uint16_t type, uint64_t source) {
  return big_endian(2, 6) + big_endian(source, 6) + big_endian(type, 2);
}

Frame vlan(uint16_t id, uint16_t type) { return big_endian(id << 16 | type, 4); }

Frame snap(uint16_t type, uint32_t organisation) {
  return big_endian(kLlcSnap, 3) + big_endian(organisation, 3) + big_endian(type, 2);
}

Frame mpls(uint32_t label, bool bottom) { return big_endian(label << 12 | 0xa40 | bottom << 8, 4); }

Frame pppoe(uint16_t protocol) { return big_endian(0x1100'0001'0040'0000U | protocol, 8); }

Frame ipv4(uint8_t protocol, int option_words, uint16_t fragment, uint8_t from, uint8_t to) {
  return big_endian(0x45 + option_words, 1) + big_endian(0x00'0064'0007, 5) +
         big_endian(fragment, 2) + big_endian(64 << 24 | protocol << 16, 4) +
         big_endian(0xc0000200 | from, 4) + big_endian(0xc0000200 | to, 4) +
         Frame(4 * option_words, 1);
}

Frame ipv6(uint8_t next, uint8_t from, uint8_t to) {
  const Frame prefix = big_endian(0x20010db8, 4);
  return big_endian(0x6000'0000'003c'0040U | next << 8, 8) + prefix + big_endian(from, 12) +
         prefix + big_endian(to, 12);
}

Frame extension(uint8_t next, int bytes) {
  return big_endian(next << 8 | (bytes / 8 - 1), 2) + Frame(bytes - 2, 0);
}

Frame authentication(uint8_t next, int bytes) {
  return big_endian(next << 8 | (bytes / 4 - 2), 2) + Frame(bytes - 2, 0);
}

Frame fragment(uint8_t next, uint16_t offset) {
  return big_endian(next << 8, 2) + big_endian(offset << 3 | 1, 2) + big_endian(7, 4);
}

Frame tcp(uint16_t from, uint16_t to, int option_words) {
  return big_endian(from, 2) + big_endian(to, 2) + Frame(8, 0) +
         big_endian((5 + option_words) << 12 | 0x018, 2) + big_endian(512, 2) + Frame(4, 0) +
         Frame(4 * option_words, 1);
}

Frame udp(uint16_t from, uint16_t to) {
  return big_endian(from, 2) + big_endian(to, 2) + big_endian(40, 2) + Frame(2, 0);
}

std::vector<Frame> random_frames(size_t count, uint32_t seed) {
  Generator generator(seed);
  std::vector<Frame> frames(count);
  for (Frame& frame : frames) {
    frame = generator.frame();
    if (generator.below(2) == 0) generator.mutate(frame);
  }
  return frames;
}

std::vector<Frame> mutated(std::vector<Frame> frames, uint32_t seed) {
  Generator generator(seed);
  for (Frame& frame : frames) generator.mutate(frame);
  return frames;
}

std::string capture_of(std::span<const Frame> frames) {
  std::string file = pcap_header(Link::kEthernet);
  Packet packet;
  for (const Frame& frame : frames) {
    packet.bytes = {reinterpret_cast<const uint8_t*>(frame.data()), frame.size()};
    packet.length = frame.size();
    packet.time += 1'000'000;
    append_pcap_record(file, packet);
  }
  return file;
}

std::vector<Frame> frames_of(ByteSource capture) {
  std::vector<Frame> frames;
  CaptureReader reader(std::move(capture));
  for (std::span<const Packet> packets; !(packets = reader.next()).empty();) {
    for (const Packet& packet : packets) {
      if (packet.link != Link::kEthernet) continue;
      frames.emplace_back(reinterpret_cast<const char*>(packet.bytes.data()), packet.bytes.size());
      frames.back().resize(packet.length);
    }
  }
  return frames;
}

std::vector<Frame> frames_below(const Path& folder) {
  std::vector<Frame> frames;
  for (const Path& path : captures_below(folder)) {
    for (Frame& frame : frames_of(ByteSource(path))) frames.push_back(std::move(frame));
  }
  return frames;
}

std::vector<Row> rows_of(ByteSource capture, const std::vector<const Field*>& fields) {
  std::vector<Row> rows;
  FieldReader reader(std::move(capture), fields);
  for (FieldBatch batch(fields.size(), 1000); reader.read(batch);) {
    for (size_t i = 0; i < batch.rows(); ++i) {
      Row& row = rows.emplace_back(fields.size());
      for (size_t column = 0; column < row.size(); ++column) row[column] = batch.column(column)[i];
    }
  }
  return rows;
}

std::vector<Row> rows_of(std::span<const Frame> frames, const std::vector<const Field*>& fields) {
  return rows_of(ByteSource("frames", capture_of(frames)), fields);
}

std::vector<const Field*> header_fields() {
  std::vector<const Field*> fields;
  for (const Field& field : kFields) {
    if (field.origin <= kWalk) fields.push_back(&field);
  }
  return fields;
}

std::vector<Path> captures_below(const Path& folder) {
  std::vector<Path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.find(".pcap") != std::string::npos) paths.push_back(entry);
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace offramp
