#pragma once

#include <optional>
#include <string>

#include "packet/packet.h"
#include "support/files.h"

namespace offramp {

// The pieces of a pcap file with nanosecond times: one header, then a record for each packet.
std::string pcap_header(Link link);
void append_pcap_record(std::string& file, const Packet& packet);

// Streams packets of one link type into a new pcap file. It holds the file open only while it
// writes, so there may be a writer for each of thousands of classes. Use it within `write_folder`
// for output that is whole or absent.
class CaptureWriter {
 public:
  explicit CaptureWriter(Path path) : path_(std::move(path)) {}

  void write(const Packet& packet);

  // Writes what is still held back. The file is complete only after this.
  void finish();

 private:
  void flush();

  Path path_;
  std::optional<Link> link_;
  std::string pending_;
  bool created_ = false;
};

}  // namespace offramp
