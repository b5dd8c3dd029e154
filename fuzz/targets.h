// One function for each parser. It returns, or throws an Error; anything else is a fault.

#pragma once

#include <span>
#include <string_view>

namespace offramp {

struct FuzzTarget {
  std::string_view name;  // Also that of its folder in fuzz/inputs.
  void (*parse)(std::string_view bytes);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace offramp
