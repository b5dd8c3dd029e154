// Lengths, counters and addresses, for all lengths at once.
//
// The data is `done` whole periods that a loop has been through, some bytes at hand, and `left`
// more periods; it starts at a multiple `base` of the alignment. A count is linear in these three,
// so `i < length` is decided by looking at the corners of their range, and `length & 7` is a
// constant once the period is a multiple of 8.

#pragma once

#include "scan/prove/symbolic/value.h"

namespace offramp::proof {

// Data lies below the interpreter's own objects.
constexpr uint64_t kLongestData = uint64_t{1} << (kOffsetBits - 2);

struct Extent {
  uint64_t periods = 0;  // `done + left` is at most this.
  uint64_t alignment = 1;
};

// Cuts a count's number and slopes to a width.
Value count(unsigned width, uint64_t number, Slopes slopes);

// An operation on counts. Throws an Obstacle where the result is not one count over all the extent.
Value apply_to_counts(const Instruction& instruction, const Value& a, const Value& b,
                      Extent extent);

// The count with `unknown + 1` in place of `unknown`.
Value one_more(const Value& value, Unknown unknown);

}  // namespace offramp::proof
