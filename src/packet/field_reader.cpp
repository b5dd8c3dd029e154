#include "packet/field_reader.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "packet/flow_table.h"
#include "packet/links.h"
#include "packet/walk.h"
#include "support/progress.h"

namespace offramp {
namespace {

// Packets are parsed in runs short enough for their headers and rows to stay in the nearest cache.
constexpr size_t kRun = 256;

constexpr bool is_iisy(FieldId id) {
  for (FieldId iisy : kIisyFields) {
    if (iisy == id) return true;
  }
  return false;
}

constexpr uint32_t bit_of(Origin origin) { return 1U << origin; }

// The walk stores straight into the batch. Fields that nobody chose go to a spare column, since a
// store costs less than a test.
struct Destination {
  std::array<uint32_t*, kFieldCount> columns;
  uint32_t origins = 0;
};

// The default fields get a walk of their own, from which the compiler drops all the others.
template <bool kIisyOnly>
struct RowSink {
  const Destination& destination;
  size_t row;
  FlowKey* key;

  friend bool wants(const RowSink* sink, Origin origin) {
    if (kIisyOnly) return origin == kIpv4 || origin == kIpv6 || origin == kTcp || origin == kUdp;
    return sink->destination.origins & bit_of(origin);
  }

  [[gnu::always_inline]] friend inline void put_field(RowSink* sink, FieldId id, uint32_t value) {
    static constexpr auto kKept = [] {
      std::array<bool, kFieldCount> kept{};
      for (const Field& field : kFields) kept[field.id] = !kIisyOnly || is_iisy(field.id);
      return kept;
    }();
    if (kKept[id]) sink->destination.columns[id][sink->row] = value;
  }

  friend FlowKey* flow_key(RowSink* sink) { return sink->key; }
};

// Bytes that the snap length cut off were on the wire, so a header that they end still counts. They
// read as zeros.
class Uncut {
 public:
  // The bytes last until the next call.
  std::span<const uint8_t> bytes_of(const Packet& packet) {
    const size_t captured = packet.bytes.size();
    const size_t size = std::min<size_t>(packet.length, copy_.size());
    if (captured >= size) return packet.bytes;
    std::ranges::copy(packet.bytes, copy_.data());
    if (captured < used_) std::fill(copy_.data() + captured, copy_.data() + used_, 0);
    used_ = captured;
    return {copy_.data(), size};
  }

 private:
  std::array<uint8_t, kDeepestByte + 256> copy_{};  // With room for radio headers.
  size_t used_ = 0;
};

template <typename Sink>
[[gnu::noinline]] void walk_other_link(Sink sink, Link link, std::span<const uint8_t> bytes) {
  const LinkHeader header = read_link_header({.bytes = bytes, .link = link});
  Cursor cursor{bytes.data() + header.size, bytes.data() + bytes.size()};
  walk_network(&sink, &cursor, header.type);
}

template <bool kIisyOnly>
void parse_run(std::span<const Packet> packets, const Destination& destination, FlowTable* flows) {
  Uncut uncut;
  FlowKey key{};
  for (size_t row = 0; row < packets.size(); ++row) {
    const Packet& packet = packets[row];
    RowSink<kIisyOnly> sink{destination, row, &key};
    const uint32_t length = std::min(packet.length, kFields[kFrameLen].largest());
    put_field(&sink, kFrameLen, length);
    put_field(&sink, kFrameInterfaceId, packet.interface);

    const std::span bytes = uncut.bytes_of(packet);
    if (packet.link == Link::kEthernet) [[likely]] {
      walk_ethernet(&sink, bytes.data(), bytes.data() + bytes.size());
    } else {
      walk_other_link(sink, packet.link, bytes);
    }

    if (wants(&sink, kFlow) && key.version != 0) {
      order_ends(&key);
      FlowState& flow = flows->state_of(key);
      update_flow(&flow, length, packet.time / 1000);
      put_flow(&sink, &flow);
      key = {};
    }
  }
}

}  // namespace

FieldParser::FieldParser(std::vector<const Field*> fields)
    : fields_(std::move(fields)),
      iisy_only_(std::ranges::all_of(fields_, is_iisy, &Field::id)),
      flows_(any_from(fields_, kFlow) ? std::make_unique<FlowTable>() : nullptr) {
  if (any_from(fields_, kQueue)) {
    static std::once_flag told;
    std::call_once(told, notice, "a capture does not record queue.depth, so it reads as 0");
  }
}

FieldParser::FieldParser(FieldParser&&) noexcept = default;
FieldParser::~FieldParser() = default;

void FieldParser::append(std::span<const Packet> packets, FieldBatch& batch) {
  std::array<uint32_t, kRun> spare;
  Destination destination;
  destination.columns.fill(spare.data());

  while (!packets.empty()) {
    const std::span run = packets.first(std::min(kRun, packets.size()));
    const auto rows_of = [&](size_t column) { return batch.column(column) + batch.rows(); };
    for (size_t i = 0; i < fields_.size(); ++i) {
      std::fill_n(rows_of(i), run.size(), 0);
      destination.columns[fields_[i]->id] = rows_of(i);
      destination.origins |= bit_of(fields_[i]->origin);
    }
    (iisy_only_ ? parse_run<true> : parse_run<false>)(run, destination, flows_.get());

    // A field that was chosen twice has been stored in the later of its columns.
    for (size_t i = 0; i < fields_.size(); ++i) {
      const uint32_t* stored = destination.columns[fields_[i]->id];
      if (stored != rows_of(i)) std::copy_n(stored, run.size(), rows_of(i));
    }
    batch.set_rows(batch.rows() + run.size());
    packets = packets.subspan(run.size());
  }
}

FieldReader::FieldReader(ByteSource source, std::vector<const Field*> fields)
    : capture_(std::move(source)), parser_(std::move(fields)) {}

bool FieldReader::read(FieldBatch& batch) {
  if (capture_.source().is_live()) return !read_with_packets(batch).empty();
  batch.set_rows(0);
  while (batch.rows() < batch.capacity()) {
    const std::span packets = capture_.next(std::min(kRun, batch.capacity() - batch.rows()));
    if (packets.empty()) break;
    parser_.append(packets, batch);
  }
  return batch.rows() > 0;
}

std::span<const Packet> FieldReader::read_with_packets(FieldBatch& batch) {
  batch.set_rows(0);
  const std::span packets = capture_.next(batch.capacity());
  parser_.append(packets, batch);
  return packets;
}

}  // namespace offramp
