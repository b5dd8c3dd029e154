// Models and packets small enough to work out their answers by hand.

#pragma once

#include <string>
#include <vector>

#include "formats/model_file.h"
#include "harness/harness.h"
#include "packet/capture_writer.h"

namespace offramp {

// An Ethernet frame that holds a UDP datagram to this port.
inline std::vector<uint8_t> udp_frame(uint16_t port, size_t length) {
  std::vector<uint8_t> frame(length);
  frame[12] = 0x08;
  frame[14] = 0x45;
  frame[16] = (length - 14) >> 8;
  frame[17] = length - 14;
  frame[23] = 17;
  frame[36] = port >> 8;
  frame[37] = port;
  return frame;
}

inline std::string capture_of(const std::vector<std::vector<uint8_t>>& frames) {
  std::string file = pcap_header(Link::kEthernet);
  for (const auto& frame : frames) {
    append_pcap_record(file, {.bytes = frame, .length = static_cast<uint32_t>(frame.size())});
  }
  return file;
}

// Ports up to 53 are "dns" for certain. Of the rest, frames up to 100 bytes are "chat" with a
// probability of 0.6, and longer ones "video" with 0.95.
inline Model small_tree(std::vector<std::string> labels = {"dns", "chat", "video"}) {
  const Tree tree{.nodes = {{0, 1, 2}, {0}, {1, 3, 4}, {1}, {2}},
                  .width = 3,
                  .values = {1, 0, 0, 0, 0.6F, 0.4F, 0, 0.05F, 0.95F}};
  return {
      .features = {{"frame.len"}, {"udp.dstport"}},
      .labels = std::move(labels),
      .form = Forest{{{1, {cut_of_float(53.5)}}, {0, {cut_of_float(100.5)}}}, {tree}, {0, 0, 0}},
      .scale = Scale::kProbability};
}

// "game" above port 5000, and "chat" below.
inline Model port_line() {
  return {.features = {{"udp.dstport"}},
          .labels = {"chat", "game"},
          .form = Polynomial{{0, -5000}, {{Term()}, {Term{.linear = 1}}}}};
}

// Holds both models, and a capture of four packets: dns, chat, video and chat to the tree.
class Samples : public testing::Test {
 protected:
  Scratch scratch;
  std::vector<std::vector<uint8_t>> frames = {udp_frame(53, 70), udp_frame(4000, 100),
                                              udp_frame(4000, 101), udp_frame(6000, 60)};
  std::string tree = scratch.write("tree.onnx", to_onnx(small_tree()));
  std::string line = scratch.write("line.onnx", to_onnx(port_line()));
  std::string capture = scratch.write("four.pcap", capture_of(frames));
};

}  // namespace offramp
