#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "support/columns.h"

namespace offramp {

// Up to `Columns::kBlock` rows of a batch. Its columns may be read to the full length.
template <typename Value>
class Block {
 public:
  explicit Block(const Columns<Value>& batch, size_t first = 0) : batch_(batch), first_(first) {}

  const Columns<Value>& batch() const { return batch_; }
  size_t rows() const { return std::min(batch_.rows() - first_, Columns<Value>::kBlock); }
  const Value* column(size_t index) const { return batch_.column(index) + first_; }

  // A column's share of the memory that the next block will come from, if there is one.
  std::span<const std::byte> upcoming(size_t index) const {
    constexpr size_t kBlock = Columns<Value>::kBlock;
    constexpr size_t kShare = kBlock * sizeof(Value);
    if (first_ + kBlock < batch_.rows()) return as_bytes(std::span(column(index) + kBlock, kBlock));
    if ((index + 1) * kShare > batch_.upcoming().size()) return {};
    return batch_.upcoming().subspan(index * kShare, kShare);
  }

  // Asks memory for one part of the next block, so that it arrives while this one is worked on. A
  // part is `size` values. Parts run down one column after another, since memory sends long runs
  // twice as fast as a few lines from each column in turn.
  //
  // GCC takes a function that only prefetches to do nothing, and drops its calls unless inlined.
  [[gnu::always_inline]] void prefetch_next(size_t part, size_t size) const {
    const size_t parts_in_column = Columns<Value>::kBlock / size;
    const size_t bytes = size * sizeof(Value);
    const std::span<const std::byte> next = upcoming(part / parts_in_column);
    if (next.empty()) return;
#pragma GCC unroll 8
    for (size_t at = 0; at < bytes; at += kCacheLine) {
      __builtin_prefetch(&next[part % parts_in_column * bytes + at], 0, 2);
    }
  }

 private:
  const Columns<Value>& batch_;
  size_t first_;
};

// A block's worth of room that the calling thread keeps between calls: one for each `Purpose`.
template <typename Value, typename Purpose>
Columns<Value>& scratch(size_t width, size_t rows = Columns<Value>::kBlock) {
  thread_local Columns<Value> room(0, 0);
  if (room.width() < width) room = Columns<Value>(width, Columns<Value>::kBlock);
  room.set_rows(rows);
  return room;
}

}  // namespace offramp
