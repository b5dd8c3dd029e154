// A packet as the feeder holds it. This is C as well as C++.

#pragma once

#include <stdint.h>

enum { kSampleWords = 12, kLongestFrame = 3000 };

// `head` is the start of a frame of `padded` bytes, whose last `length` bytes are the packet.
struct Sample {
  uint64_t head[kSampleWords];
  int32_t padded;
  int32_t length;
};
