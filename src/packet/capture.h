#pragma once

#include <memory>
#include <span>
#include <vector>

#include "packet/packet.h"
#include "support/byte_source.h"

namespace offramp {

// Whether the input starts as pcap or pcapng. It consumes nothing.
bool is_capture(ByteSource& source);

// Reads pcap and pcapng. A capture that is cut in its last packet is read up to there, with a
// notice; any other damage is an error.
class CaptureReader {
 public:
  class Format;

  explicit CaptureReader(ByteSource source);
  explicit CaptureReader(const Path& path) : CaptureReader(ByteSource(path)) {}
  CaptureReader(CaptureReader&&) noexcept;
  ~CaptureReader();

  const ByteSource& source() const { return source_; }

  // The next few packets, or none at the end. They and their bytes last until the next call.
  std::span<const Packet> next(size_t most = 256);

 private:
  void end();

  ByteSource source_;
  std::unique_ptr<Format> format_;
  std::vector<Packet> packets_;
  size_t count_ = 0;
  bool ended_ = false;
};

}  // namespace offramp
