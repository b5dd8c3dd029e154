#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "packet/capture_writer.h"

namespace offramp {

struct Datagram {
  uint16_t port = 0;
  uint16_t length = 100;  // Of the frame.
  uint8_t sender = 1;     // The last byte of 02:00:00:00:00:xx.
  uint8_t receiver = 2;
};

// A pcap file of UDP over IPv4.
inline std::string capture_of(const std::vector<Datagram>& datagrams) {
  std::string file = pcap_header(Link::kEthernet);
  for (const Datagram& datagram : datagrams) {
    std::vector<uint8_t> frame(datagram.length);
    const auto put = [&](size_t at, int value) {
      frame[at] = value >> 8;
      frame[at + 1] = value & 0xff;
    };
    frame[0] = frame[6] = 2;
    frame[5] = datagram.receiver;
    frame[11] = datagram.sender;
    put(12, 0x0800);
    put(14, 0x4500);
    put(16, datagram.length - 14);
    put(22, 0x4011);
    put(34, 5000);
    put(36, datagram.port);
    put(38, datagram.length - 34);
    append_pcap_record(file, {.bytes = frame, .length = datagram.length});
  }
  return file;
}

}  // namespace offramp
