#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "support/columns.h"

namespace offramp {

constexpr size_t kCacheLine = 64;

// Up to `Columns::kBlock` rows of a batch. Its columns may be read to the full length.
template <typename Value>
class Block {
 public:
  explicit Block(const Columns<Value>& batch, size_t first = 0) : batch_(batch), first_(first) {}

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

  // Asks memory for some rows' worth of it, so that it arrives while this block is worked on.
  void prefetch_next(size_t index, size_t first_row, size_t count) const {
    const std::span<const std::byte> next = upcoming(index);
    for (size_t at = 0; !next.empty() && at < count * sizeof(Value); at += kCacheLine) {
      __builtin_prefetch(&next[first_row * sizeof(Value) + at], 0, 2);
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
