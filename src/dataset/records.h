// Cuts delimited text into records and cells. It knows quotes and line ends, but not what a cell
// means.

#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/byte_source.h"

namespace offramp {

// A record kept for a second look, with its cells trimmed.
using Record = std::vector<std::string>;

class RecordReader {
 public:
  static constexpr size_t kLongestRecord = size_t{1} << 20;
  static constexpr size_t kSampleBytes = size_t{1} << 18;
  // This many bytes may be read from the start of any cell, however short.
  static constexpr size_t kSlack = 8;

  // Takes UTF-8, or UTF-16 with a byte-order mark. It waits for two lines and `patience` bytes, and
  // tells the separator from them.
  explicit RecordReader(ByteSource source, size_t patience = kSampleBytes);

  const std::string& name() const { return source_.name(); }
  char separator() const { return separator_; }

  // The first records, which `next` has yet to give. Only for use before it.
  std::vector<Record> sample(size_t most) const { return sample(separator_, most); }

  // Moves to the next record that is not blank; false at the end.
  bool next();

  // From now on, a record of this many cells counts even if they are all blank.
  void keep_blank_records(size_t width) { blank_width_ = width; }

  // They last until `next`, and may end in spaces.
  std::span<const std::string_view> cells() const { return cells_; }

  // Where the record starts, counted from 1.
  size_t line() const { return line_; }

  // Whether `next` may have to wait for another program.
  bool would_wait() const { return source_.is_live() && end_ - begin_ <= 1; }

 private:
  RecordReader(const RecordReader& whole, char separator);

  std::vector<Record> sample(char separator, size_t most) const;
  char likeliest_separator() const;
  void read_byte_order_mark();
  void take_utf16(std::string_view bytes);
  void refill();
  bool split();
  char* take_quoted(char* quote);

  ByteSource source_;
  std::optional<std::endian> utf16_;  // The order of its bytes, if it is that.
  std::vector<char> buffer_;
  char* begin_ = nullptr;
  char* end_ = nullptr;  // Holds a line end, so that no scan needs another bound.
  bool ended_ = false;
  bool after_return_ = false;

  char separator_ = ',';
  std::vector<std::string_view> cells_;
  std::vector<size_t> quoted_;  // The cells whose quotes are doubled, or that span lines.
  size_t blank_width_ = 0;
  size_t line_ = 0;
  size_t next_line_ = 1;
};

// The number of cells that most of the records have, and how many do.
struct CommonWidth {
  size_t cells = 0;
  size_t records = 0;
};
CommonWidth common_width(std::span<const Record> records);

}  // namespace offramp
