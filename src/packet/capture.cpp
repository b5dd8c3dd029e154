#include "packet/capture.h"

#include "packet/capture_format.h"
#include "support/error.h"
#include "support/progress.h"

namespace offramp {
namespace {

std::unique_ptr<CaptureReader::Format> open_format(ByteSource& source) {
  const std::string_view magic = source.peek(4);
  if (magic.size() < 4) return nullptr;
  if (auto pcap = open_pcap(magic)) return pcap;
  return open_pcapng(magic);
}

}  // namespace

bool is_capture(ByteSource& source) { return open_format(source) != nullptr; }

CaptureReader::CaptureReader(ByteSource source)
    : source_(std::move(source)), format_(open_format(source_)) {
  if (format_) return;
  if (source_.buffered().empty()) throw Error("{}: is empty, so it is no capture", source_.name());
  throw Error("{}: is not a pcap or pcapng capture; `editcap -F pcapng` converts other kinds",
              source_.name());
}

CaptureReader::CaptureReader(CaptureReader&&) noexcept = default;
CaptureReader::~CaptureReader() = default;

std::span<const Packet> CaptureReader::next(size_t most) {
  if (packets_.size() < most) packets_.resize(most);
  while (!ended_) {
    const auto done = format_->decode(source_.buffered(), std::span(packets_).first(most));
    source_.skip(done.bytes);
    count_ += done.packets;
    if (done.damage) {
      throw Error("{}: is corrupt at byte {}, after {} packets: {}; `pcapfix` may repair it",
                  source_.name(), source_.position(), count_, done.damage->cause);
    }
    // Reading on would move the bytes of these packets.
    if (done.packets > 0) return std::span(packets_).first(done.packets);
    if (source_.peek(done.next_record).size() < done.next_record) end();
  }
  return {};
}

void CaptureReader::end() {
  ended_ = true;
  if (!format_->has_begun()) {
    throw Error("{}: is cut short within its header, so it holds no packets", source_.name());
  }
  if (!source_.buffered().empty() || source_.is_cut()) {
    notice(fmt::format("{}: is cut short in its last packet; the {} before that were read",
                       source_.name(), count_));
  }
}

}  // namespace offramp
