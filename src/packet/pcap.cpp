// pcap: a header of 24 bytes, then for each packet its time, its two lengths and its bytes.

#include <fmt/core.h>

#include <algorithm>

#include "packet/capture_format.h"

namespace offramp {
namespace {

struct Dialect {
  uint32_t magic;
  uint32_t tick;  // Nanoseconds in one unit of a time's fraction.
  size_t record_header;
};

// Microseconds, nanoseconds, and the patched libpcap that some routers still have.
constexpr Dialect kDialects[] = {
    {0xa1b2c3d4, 1000, 16}, {0xa1b23c4d, 1, 16}, {0xa1b2cd34, 1000, 24}};

constexpr size_t kFileHeader = 24;

// Writers do not all keep to the snap length that they state, so libpcap's largest always passes.
constexpr size_t kUsualSnapLength = 262144;

// Zeros decode as endless empty packets. A crash leaves them, and so does a compressed bomb.
constexpr size_t kMostBlankRecords = 64;

class Pcap final : public CaptureReader::Format {
 public:
  Pcap(Dialect dialect, ByteOrder order) : dialect_(dialect), order_(order) {}

  bool has_begun() const override { return link_.has_value(); }

  Progress decode(std::string_view bytes, std::span<Packet> packets) override {
    return has_begun() ? decode_records(bytes, packets) : decode_header(bytes);
  }

 private:
  Progress decode_header(std::string_view bytes) {
    if (bytes.size() < kFileHeader) return {.next_record = kFileHeader};
    const auto version = order_.load<uint16_t>(&bytes[4]);
    if (version != 2) return {.damage = Damage{fmt::format("pcap has no version {}", version)}};
    largest_ =
        std::clamp<size_t>(order_.load<uint32_t>(&bytes[16]), kUsualSnapLength, kLargestRecord);
    link_ = Link(order_.load<uint32_t>(&bytes[20]) & 0xffff);
    return {.bytes = kFileHeader};
  }

  Progress decode_records(std::string_view bytes, std::span<Packet> packets) {
    // Local copies stay in registers, although the loop stores through pointers.
    const ByteOrder order = order_;
    const Dialect dialect = dialect_;
    const Link link = *link_;
    size_t at = 0;
    size_t count = 0;
    for (; count < packets.size(); ++count) {
      const size_t left = bytes.size() - at;
      if (left < dialect.record_header) return {at, count, dialect.record_header};
      const char* record = &bytes[at];
      const size_t captured = order.load<uint32_t>(record + 8);
      const auto length = order.load<uint32_t>(record + 12);
      const uint64_t time = order.load<uint32_t>(record) * uint64_t{1'000'000'000} +
                            order.load<uint32_t>(record + 4) * uint64_t{dialect.tick};
      if (captured > largest_) return {at, count, 0, too_large(captured)};
      const size_t size = dialect.record_header + captured;
      if (left < size) return {at, count, size};

      blank_records_ = (time | captured | length) == 0 ? blank_records_ + 1 : 0;
      if (blank_records_ > kMostBlankRecords) {
        return {at, count, 0, Damage{"there are only zeros where packets should be"}};
      }
      packets[count] = {packet_bytes(record + dialect.record_header, captured), time, length, link};
      at += size;
    }
    return {at, count};
  }

  Damage too_large(size_t captured) const {
    return {fmt::format("a packet claims {} bytes, past the limit of {}", captured, largest_)};
  }

  Dialect dialect_;
  ByteOrder order_;
  std::optional<Link> link_;
  size_t largest_ = 0;
  size_t blank_records_ = 0;
};

}  // namespace

std::unique_ptr<CaptureReader::Format> open_pcap(std::string_view magic) {
  for (const Dialect& dialect : kDialects) {
    for (const ByteOrder order : {ByteOrder{false}, ByteOrder{true}}) {
      if (order.load<uint32_t>(&magic[0]) == dialect.magic) {
        return std::make_unique<Pcap>(dialect, order);
      }
    }
  }
  return nullptr;
}

}  // namespace offramp
