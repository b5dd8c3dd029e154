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

  // A column of the batch's next block, if there is one.
  std::span<const Value> next_column(size_t index) const {
    constexpr size_t kBlock = Columns<Value>::kBlock;
    if (first_ + kBlock >= batch_.rows()) return {};
    return {column(index) + kBlock, kBlock};
  }

  // Asks memory for some of its rows, so that they arrive while this block is worked on.
  void prefetch_next(size_t index, size_t first_row, size_t count) const {
    const std::span<const Value> next = next_column(index);
    for (size_t row = 0; !next.empty() && row < count; row += kCacheLine / sizeof(Value)) {
      __builtin_prefetch(&next[first_row + row], 0, 2);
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
