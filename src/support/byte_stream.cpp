#include "support/byte_stream.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <new>

#include "support/error.h"

namespace offramp {
namespace {

// A stream that has grown past this size at more than this ratio is taken for a bomb.
constexpr size_t kSuspectSize = size_t{1} << 30;
constexpr size_t kSuspectRatio = 1000;

// zstd holds its window in memory.
constexpr int kLargestWindowLog = 25;

bool is_gzip(std::string_view start) { return start.starts_with("\x1f\x8b"); }

// The parallel compressor starts with a frame that is to be skipped.
bool is_zstd(std::string_view start) {
  return start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("\x50\x2a\x4d\x18");
}

// Several compressed streams in a row, as `cat` joins them, unpack as one.
class Unpacker : public ByteSource::Stream {
 public:
  explicit Unpacker(ByteSource compressed) : compressed_(std::move(compressed)) {}

  size_t read(std::span<char> into) final {
    while (true) {
      // The library may hold output back, so it is asked before waiting for more input.
      const Step done = step(compressed_.buffered(), into);
      compressed_.skip(done.taken);
      if (done.taken + done.given > 0) complete_ = done.complete;
      unpacked_ += done.given;
      if (unpacked_ > kSuspectSize && unpacked_ / kSuspectRatio > compressed_.position()) {
        throw Error(
            "{}: unpacks to over {} times its size, as a compressed bomb does; if it is genuine, "
            "unpack it into a pipe",
            name(), kSuspectRatio);
      }
      if (done.given > 0 || compressed_.peek(1).empty()) return done.given;
    }
  }

  bool is_cut() const final { return !complete_ && compressed_.buffered().empty(); }

 protected:
  struct Step {
    size_t taken;
    size_t given;
    bool complete;
  };

  virtual Step step(std::string_view input, std::span<char> output) = 0;

  const std::string& name() const { return compressed_.name(); }

 private:
  ByteSource compressed_;
  size_t unpacked_ = 0;
  bool complete_ = false;
};

class Gzip final : public Unpacker {
 public:
  explicit Gzip(ByteSource compressed) : Unpacker(std::move(compressed)) {
    constexpr int kExpectGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kExpectGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  Step step(std::string_view input, std::span<char> output) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = output.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      throw Error("{}: its gzip data is corrupt ({}); copy or compress it again", name(),
                  stream_.msg != nullptr ? stream_.msg : zError(status));
    }
    if (status == Z_STREAM_END) inflateReset(&stream_);
    return {input.size() - stream_.avail_in, output.size() - stream_.avail_out,
            status == Z_STREAM_END};
  }

  z_stream stream_{};
};

class Zstd final : public Unpacker {
 public:
  explicit Zstd(ByteSource compressed) : Unpacker(std::move(compressed)) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, kLargestWindowLog);
  }

 private:
  Step step(std::string_view input, std::span<char> output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) {
      throw Error("{}: needs a zstd window past the limit of {} MB; unpack it into a pipe", name(),
                  1 << (kLargestWindowLog - 20));
    }
    if (ZSTD_isError(status)) {
      throw Error("{}: its zstd data is corrupt ({}); copy or compress it again", name(),
                  ZSTD_getErrorName(status));
    }
    return {in.pos, out.pos, status == 0};
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

bool is_compressed(ByteSource& source) {
  const std::string_view start = source.peek(4);
  return is_gzip(start) || is_zstd(start);
}

std::unique_ptr<ByteSource::Stream> unpack(ByteSource compressed) {
  if (is_gzip(compressed.buffered())) return std::make_unique<Gzip>(std::move(compressed));
  return std::make_unique<Zstd>(std::move(compressed));
}

}  // namespace offramp
