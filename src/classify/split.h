#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "packet/capture_writer.h"

namespace offramp {

// Writes a capture for each class that occurs, named after its label. A pcap file holds one link
// type, so a class's packets of any further type go to LABEL.linkN.pcap.
class ClassCaptures {
 public:
  ClassCaptures(Path folder, std::span<const std::string> labels);

  void write(std::span<const Packet> packets, std::span<const uint32_t> classes);
  void finish();

 private:
  Path folder_;
  std::vector<std::string> stems_;
  std::vector<std::map<Link, CaptureWriter>> writers_;
};

}  // namespace offramp
