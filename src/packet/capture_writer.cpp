#include "packet/capture_writer.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "support/error.h"

namespace offramp {
namespace {

constexpr size_t kHeldBack = size_t{32} << 10;

template <typename Word>
void append_words(std::string& file, std::initializer_list<Word> words) {
  file.append(reinterpret_cast<const char*>(words.begin()), words.size() * sizeof(Word));
}

}  // namespace

std::string pcap_header(Link link) {
  std::string header;
  append_words<uint32_t>(header, {0xa1b23c4d});
  append_words<uint16_t>(header, {2, 4});
  append_words<uint32_t>(header, {0, 0, 262144, static_cast<uint32_t>(link)});
  return header;
}

void append_pcap_record(std::string& file, const Packet& packet) {
  append_words<uint32_t>(file, {static_cast<uint32_t>(packet.time / 1'000'000'000),
                                static_cast<uint32_t>(packet.time % 1'000'000'000),
                                static_cast<uint32_t>(packet.bytes.size()), packet.length});
  file.append(reinterpret_cast<const char*>(packet.bytes.data()), packet.bytes.size());
}

void CaptureWriter::write(const Packet& packet) {
  if (!link_) {
    link_ = packet.link;
    pending_ = pcap_header(packet.link);
  }
  if (packet.link != *link_) {
    throw Error("{}: one pcap file cannot hold link types {} and {}; give one type at a time",
                path_.filename(), static_cast<int>(*link_), static_cast<int>(packet.link));
  }
  append_pcap_record(pending_, packet);
  if (pending_.size() >= kHeldBack) flush();
}

void CaptureWriter::finish() {
  if (!link_) pending_ = pcap_header(Link::kEthernet);
  flush();
}

void CaptureWriter::flush() {
  std::ofstream file(path_, std::ios::binary | (created_ ? std::ios::app : std::ios::trunc));
  file << pending_;
  file.close();
  if (!file) throw Error("{}: cannot write it: {}", path_, std::strerror(errno));
  created_ = true;
  pending_.clear();
}

}  // namespace offramp
