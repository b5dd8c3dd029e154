#pragma once

#include <cstddef>
#include <cstdint>

namespace offramp {

// SplitMix64. The standard library's distributions differ between its makers, and the same data
// must give the same model everywhere.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) { state_ = next(); }

  uint64_t next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  size_t below(size_t bound) { return next() % bound; }

  // From 0 up to 1.
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  uint64_t state_;
};

}  // namespace offramp
