// pcapng: a run of blocks, each with its type and size in front and its size again behind. A
// section block sets the byte order. Interface blocks then give each interface its link type and
// its clock, and packet blocks name their interface.

#include <fmt/core.h>

#include <algorithm>

#include "packet/capture_format.h"

namespace offramp {
namespace {

enum BlockType : uint32_t {
  kInterfaceBlock = 1,
  kOldPacketBlock = 2,
  kSimplePacketBlock = 3,
  kPacketBlock = 6,
  kSectionBlock = 0x0a0d0d0a,
};

constexpr uint32_t kByteOrderMark = 0x1a2b3c4d;
constexpr uint16_t kResolutionOption = 9;
constexpr uint16_t kTimeOffsetOption = 14;

constexpr size_t kBlockFraming = 12;
constexpr size_t kMostInterfaces = 65536;
constexpr uint64_t kSecond = 1'000'000'000;

struct Interface {
  Link link;
  uint32_t snap_length;
  uint64_t ticks_a_second = 1'000'000;
  uint64_t tick = 1000;  // In nanoseconds, or 0 if that is no whole number.
  uint64_t epoch = 0;

  // The option holds a power of ten or, with its top bit set, of two.
  void set_resolution(uint8_t option) {
    const uint64_t base = option & 0x80 ? 2 : 10;
    ticks_a_second = 1;
    for (int i = 0; i < (option & 0x7f); ++i) {
      if (__builtin_mul_overflow(ticks_a_second, base, &ticks_a_second)) {
        throw Damage{"an interface has an impossible clock"};
      }
    }
    tick = kSecond % ticks_a_second == 0 ? kSecond / ticks_a_second : 0;
  }

  uint64_t nanoseconds(uint64_t ticks) const {
    return epoch + (tick != 0 ? ticks * tick : __uint128_t{ticks} * kSecond / ticks_a_second);
  }
};

class Pcapng final : public CaptureReader::Format {
 public:
  bool has_begun() const override { return begun_; }

  Progress decode(std::string_view bytes, std::span<Packet> packets) override {
    Progress done;
    try {
      while (done.packets < packets.size()) {
        const std::string_view rest = bytes.substr(done.bytes);
        const size_t size = rest.size() < kBlockFraming ? kBlockFraming : size_of_block(rest);
        if (rest.size() < size) return {done.bytes, done.packets, size};
        if (order_.load<uint32_t>(&rest[size - 4]) != size) {
          throw Damage{"a block ends with another size than it starts with"};
        }
        const std::string_view body(&rest[8], size - kBlockFraming);
        done.packets += decode_block(order_.load<uint32_t>(&rest[0]), body, packets[done.packets]);
        done.bytes += size;
      }
    } catch (Damage& damage) {
      done.damage = std::move(damage);
    }
    return done;
  }

 private:
  // A section's block brings the byte order in which its own size is written.
  size_t size_of_block(std::string_view block) {
    if (order_.load<uint32_t>(&block[0]) == kSectionBlock) {
      order_.swapped = ByteOrder{}.load<uint32_t>(&block[8]) != kByteOrderMark;
      if (order_.load<uint32_t>(&block[8]) != kByteOrderMark) {
        throw Damage{"a section has no byte-order mark"};
      }
    }
    const size_t size = order_.load<uint32_t>(&block[4]);
    if (size > kLargestRecord) {
      throw Damage{
          fmt::format("a block claims {} bytes, past the limit of {}", size, kLargestRecord)};
    }
    if (size < kBlockFraming || size % 4 != 0) {
      throw Damage{fmt::format("a block has the impossible size {}", size)};
    }
    return size;
  }

  // True if the block is a packet.
  bool decode_block(uint32_t type, std::string_view body, Packet& packet) {
    switch (type) {
      case kPacketBlock:
      case kOldPacketBlock:
        packet = timed_packet(type, body);
        return true;
      case kSimplePacketBlock:
        packet = simple_packet(body);
        return true;
      case kSectionBlock:
        begin_section(body);
        return false;
      case kInterfaceBlock:
        add_interface(body);
        return false;
      default:
        return false;
    }
  }

  static void require(std::string_view body, size_t size) {
    if (body.size() < size) throw Damage{"a block is too small for what it claims to hold"};
  }

  void begin_section(std::string_view body) {
    require(body, 16);
    const auto version = order_.load<uint16_t>(&body[4]);
    if (version != 1) throw Damage{fmt::format("pcapng has no version {}", version)};
    interfaces_.clear();
    begun_ = true;
  }

  void add_interface(std::string_view body) {
    require(body, 8);
    if (interfaces_.size() == kMostInterfaces) {
      throw Damage{fmt::format("there are more interfaces than the limit of {}", kMostInterfaces)};
    }
    Interface interface{Link(order_.load<uint16_t>(&body[0])), order_.load<uint32_t>(&body[4])};
    for (body.remove_prefix(8); !body.empty();) {
      const auto code = order_.load<uint16_t>(&body[0]);
      const size_t size = order_.load<uint16_t>(&body[2]);
      if (code == 0) break;
      require(body, 4 + size);
      if (code == kResolutionOption && size == 1) interface.set_resolution(body[4]);
      if (code == kTimeOffsetOption && size == 8) {
        interface.epoch = order_.load<uint64_t>(&body[4]) * kSecond;
      }
      body.remove_prefix(4 + (size + 3) / 4 * 4);
    }
    interfaces_.push_back(interface);
  }

  const Interface& interface_at(size_t index) const {
    if (index >= interfaces_.size()) {
      throw Damage{fmt::format("a packet is from interface {}, which is not described", index)};
    }
    return interfaces_[index];
  }

  Packet timed_packet(uint32_t type, std::string_view body) const {
    require(body, 20);
    const uint32_t index =
        type == kPacketBlock ? order_.load<uint32_t>(&body[0]) : order_.load<uint16_t>(&body[0]);
    const Interface& interface = interface_at(index);
    const uint64_t ticks =
        uint64_t{order_.load<uint32_t>(&body[4])} << 32 | order_.load<uint32_t>(&body[8]);
    const size_t captured = order_.load<uint32_t>(&body[12]);
    require(body, 20 + captured);
    return {packet_bytes(body.data() + 20, captured), interface.nanoseconds(ticks),
            order_.load<uint32_t>(&body[16]), interface.link, static_cast<uint16_t>(index)};
  }

  Packet simple_packet(std::string_view body) const {
    require(body, 4);
    const Interface& interface = interface_at(0);
    const auto length = order_.load<uint32_t>(&body[0]);
    const size_t captured =
        interface.snap_length == 0 ? length : std::min(length, interface.snap_length);
    require(body, 4 + captured);
    return {packet_bytes(body.data() + 4, captured), 0, length, interface.link};
  }

  ByteOrder order_;
  bool begun_ = false;
  std::vector<Interface> interfaces_;
};

}  // namespace

std::unique_ptr<CaptureReader::Format> open_pcapng(std::string_view magic) {
  if (ByteOrder{}.load<uint32_t>(&magic[0]) != kSectionBlock) return nullptr;
  return std::make_unique<Pcapng>();
}

}  // namespace offramp
