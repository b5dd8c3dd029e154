#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "support/files.h"

namespace offramp {

// The bytes of a file, a FIFO or stdin, read once from front to back in bounded memory. gzip and
// zstd are recognised by content and unpacked. A reader looks ahead, then moves on:
//
//   while (const auto line = first_line(source.peek(4096))) source.skip(line->size());
class ByteSource {
 public:
  class Stream;

  // "-" is stdin.
  explicit ByteSource(const Path& path);
  ByteSource(std::string name, std::string content);
  ByteSource(ByteSource&&) noexcept;
  ByteSource& operator=(ByteSource&&) noexcept;
  ~ByteSource();

  // What messages call it: the path, or "stdin".
  const std::string& name() const { return name_; }

  // The bytes ahead: `count` or more, unless the input ends sooner. Views stay valid until a peek
  // asks for more than is `buffered`.
  std::string_view peek(size_t count) {
    if (ahead_.size() < count) fill(count);
    return ahead_;
  }
  std::string_view buffered() const { return ahead_; }

  // Moves past bytes that a peek has shown.
  void skip(size_t count) { ahead_.remove_prefix(count); }

  // How many bytes, as unpacked, have been skipped.
  size_t position() const { return filled_ - ahead_.size(); }

  // Whether a peek may have to wait for another program, as on a pipe.
  bool is_live() const { return live_; }

  // Whether the input has turned out to be a compressed stream that lacks its end.
  bool is_cut() const;

 private:
  ByteSource();

  void unpack_if_compressed();
  void fill(size_t count);

  std::string name_;
  bool live_ = false;
  bool ended_ = false;
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<char[]> buffer_;
  size_t capacity_ = 0;
  std::string_view ahead_;
  size_t filled_ = 0;
};

}  // namespace offramp
