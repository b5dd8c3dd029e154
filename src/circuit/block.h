#pragma once

#include <algorithm>
#include <cstddef>

#include "support/columns.h"

namespace offramp {

// Up to `Columns::kBlock` rows of a batch. Its columns may be read to the full length.
template <typename Value>
class Block {
 public:
  explicit Block(const Columns<Value>& batch, size_t first = 0) : batch_(batch), first_(first) {}

  size_t rows() const { return std::min(batch_.rows() - first_, Columns<Value>::kBlock); }
  const Value* column(size_t index) const { return batch_.column(index) + first_; }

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
