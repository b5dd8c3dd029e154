// How large a model file may be. docs/models.md lists these for users.

#pragma once

#include <cstddef>
#include <string_view>

#include "support/error.h"

namespace offramp {

constexpr size_t kMaxModelBytes = size_t{512} << 20;
constexpr size_t kMaxModelFeatures = 1 << 16;
constexpr size_t kMaxModelClasses = 1 << 12;
constexpr size_t kMaxModelNumbers = 1 << 25;  // Leaf values or weights, and any one list.
constexpr size_t kMaxModelParts = 1 << 22;    // Names, operators and objects.
constexpr size_t kMaxTrees = 200'000;
constexpr size_t kMaxTreeNodes = 1 << 23;  // Of all trees together.
constexpr size_t kMaxTreeDepth = 1000;
constexpr size_t kMaxTestCuts = 2048;
constexpr size_t kMaxJsonNesting = 32;

[[noreturn]] void fail_limit(size_t limit, std::string_view what);
[[noreturn]] void fail_range(double number, std::string_view what);

inline void check_limit(size_t count, size_t limit, std::string_view what) {
  if (count > limit) fail_limit(limit, what);
}

// A number from a file as a place among `size` things.
inline size_t index_below(double number, size_t size, std::string_view what) {
  const bool in_range = number >= 0 && number < size;
  if (!in_range || static_cast<size_t>(number) != number) fail_range(number, what);
  return number;
}

// A number from a file as a count of things.
inline size_t count_up_to(double number, size_t limit, std::string_view what) {
  if (number > limit) fail_limit(limit, what);
  return index_below(number, limit + 1, what);
}

}  // namespace offramp
