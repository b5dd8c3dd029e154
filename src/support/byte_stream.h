// What lies behind a ByteSource.

#pragma once

#include <memory>
#include <span>

#include "support/byte_source.h"

namespace offramp {

class ByteSource::Stream {
 public:
  virtual ~Stream() = default;

  // Gives the next bytes, waiting for at least one. 0 is the end.
  virtual size_t read(std::span<char> into) = 0;

  virtual bool is_cut() const { return false; }
};

// Whether the input starts as gzip or zstd.
bool is_compressed(ByteSource& source);

std::unique_ptr<ByteSource::Stream> unpack(ByteSource compressed);

}  // namespace offramp
