#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace offramp {

constexpr size_t kCacheLine = 64;

// A batch of rows, stored a column at a time, which is the order that SIMD code wants.
template <typename Value>
class Columns {
 public:
  // Each column may be read up to the next multiple of this many rows.
  static constexpr size_t kBlock = 512;

  Columns(size_t width, size_t capacity)
      : width_(width),
        capacity_(capacity),
        // The extra cache line keeps the columns from competing for one cache set.
        stride_((capacity + kBlock - 1) / kBlock * kBlock + kLineValues),
        lines_(width * stride_ / kLineValues) {}

  size_t width() const { return width_; }
  size_t capacity() const { return capacity_; }
  size_t rows() const { return rows_; }
  void set_rows(size_t rows) { rows_ = rows; }

  // Where the next batch will be filled from, if that is known, so that it can be fetched early.
  std::span<const std::byte> upcoming() const { return upcoming_; }
  void set_upcoming(std::span<const std::byte> bytes) { upcoming_ = bytes; }

  Value* column(size_t index) { return reinterpret_cast<Value*>(lines_.data()) + index * stride_; }
  const Value* column(size_t index) const {
    return reinterpret_cast<const Value*>(lines_.data()) + index * stride_;
  }

  // Adds a row to a batch that is not full.
  void append(std::span<const Value> row) {
    for (size_t i = 0; i < width_; ++i) column(i)[rows_] = row[i];
    ++rows_;
  }

  std::vector<double> row(size_t index) const {
    std::vector<double> values(width_);
    for (size_t i = 0; i < width_; ++i) values[i] = column(i)[index];
    return values;
  }

 private:
  static constexpr size_t kLineValues = kCacheLine / sizeof(Value);

  // A vector that lies across two cache lines takes twice as long to load or store.
  struct alignas(kCacheLine) Line {
    Value values[kLineValues];
  };

  size_t width_;
  size_t capacity_;
  size_t stride_;
  size_t rows_ = 0;
  std::vector<Line> lines_;
  std::span<const std::byte> upcoming_;
};

// Header fields of packets; an absent field is 0.
using FieldBatch = Columns<uint32_t>;

// Rows of a table; a missing value is NaN.
using RealBatch = Columns<double>;
using FloatBatch = Columns<float>;

}  // namespace offramp
