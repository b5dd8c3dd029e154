#include "support/byte_source.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "support/byte_stream.h"
#include "support/descriptor.h"
#include "support/error.h"

namespace offramp {
namespace {

// Large enough to make system calls rare, and small enough to be parsed while still in the cache.
constexpr size_t kChunk = size_t{128} << 10;

class FileStream final : public ByteSource::Stream {
 public:
  FileStream(const Path& path, std::string name)
      : name_(std::move(name)),
        file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                          : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    struct stat status{};
    if (!file_ || fstat(file_.get(), &status) != 0) fail();
    regular_ = S_ISREG(status.st_mode);
    // With a roomier pipe, its writer and this reader wake each other less often.
    if (S_ISFIFO(status.st_mode)) fcntl(file_.get(), F_SETPIPE_SZ, 1 << 20);
  }

  bool is_regular() const { return regular_; }

  size_t read(std::span<char> into) override {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(file_.get(), into.data(), into.size()));
    if (count < 0) fail();
    return count;
  }

 private:
  [[noreturn]] void fail() const {
    throw Error("{}: cannot read it: {}", name_, std::strerror(errno));
  }

  std::string name_;
  Descriptor file_;
  bool regular_ = false;
};

class TextStream final : public ByteSource::Stream {
 public:
  explicit TextStream(std::string content) : content_(std::move(content)) {}

  size_t read(std::span<char> into) override {
    const size_t count = content_.copy(into.data(), into.size(), at_);
    at_ += count;
    return count;
  }

 private:
  std::string content_;
  size_t at_ = 0;
};

}  // namespace

ByteSource::ByteSource(const Path& path) : name_(path == "-" ? "stdin" : path.string()) {
  auto file = std::make_unique<FileStream>(path, name_);
  live_ = !file->is_regular();
  stream_ = std::move(file);
  unpack_if_compressed();
}

ByteSource::ByteSource(std::string name, std::string content)
    : name_(std::move(name)), stream_(std::make_unique<TextStream>(std::move(content))) {
  unpack_if_compressed();
}

ByteSource::ByteSource() = default;
ByteSource::ByteSource(ByteSource&&) noexcept = default;
ByteSource& ByteSource::operator=(ByteSource&&) noexcept = default;
ByteSource::~ByteSource() = default;

bool ByteSource::is_cut() const { return ended_ && stream_->is_cut(); }

void ByteSource::unpack_if_compressed() {
  if (!is_compressed(*this)) return;
  ByteSource unpacked;
  unpacked.name_ = name_;
  unpacked.live_ = live_;
  unpacked.stream_ = unpack(std::move(*this));
  *this = std::move(unpacked);
}

void ByteSource::fill(size_t count) {
  if (ended_) return;
  size_t size = ahead_.size();
  if (count > capacity_) {
    capacity_ = std::max({count, kChunk, capacity_ + capacity_ / 2});
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::ranges::copy(ahead_, larger.get());
    buffer_ = std::move(larger);
  } else if (size > 0) {
    std::memmove(buffer_.get(), ahead_.data(), size);
  }
  ahead_ = {buffer_.get(), size};

  while (size < count && !ended_) {
    const size_t added = stream_->read({buffer_.get() + size, capacity_ - size});
    ended_ = added == 0;
    filled_ += added;
    size += added;
    ahead_ = {buffer_.get(), size};
  }
}

}  // namespace offramp
