// What pcap and pcapng share: a file is a run of records, each of which states its own size.

#pragma once

#include <cstring>
#include <memory>
#include <string_view>

#include "packet/capture.h"

namespace offramp {

// No record may be larger, whatever a file's header allows.
inline constexpr size_t kLargestRecord = size_t{16} << 20;

// Damage in the record at hand. The reader adds the file and the place.
struct Damage {
  std::string cause;
};

class CaptureReader::Format {
 public:
  // How far `decode` has come.
  struct Progress {
    size_t bytes = 0;
    size_t packets = 0;
    size_t next_record = 0;  // If that record is incomplete, the least that it needs.
    std::optional<Damage> damage;
  };

  virtual ~Format() = default;

  // Decodes whole records from the front of `bytes`, until either they or `packets` run out.
  virtual Progress decode(std::string_view bytes, std::span<Packet> packets) = 0;

  // Whether the file's own header has been decoded.
  virtual bool has_begun() const = 0;
};

// Each returns null if a file that starts with these four bytes is not in its format.
std::unique_ptr<CaptureReader::Format> open_pcap(std::string_view magic);
std::unique_ptr<CaptureReader::Format> open_pcapng(std::string_view magic);

// A capture is in the byte order of the machine that wrote it.
struct ByteOrder {
  bool swapped = false;

  template <typename Word>
  Word load(const char* at) const {
    Word word;
    std::memcpy(&word, at, sizeof word);
    if (!swapped) [[likely]] {
      return word;
    }
    return __builtin_bswap64(word) >> (64 - 8 * sizeof word);
  }
};

inline std::span<const uint8_t> packet_bytes(const char* at, size_t size) {
  return {reinterpret_cast<const uint8_t*>(at), size};
}

}  // namespace offramp
