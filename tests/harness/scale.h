#pragma once

#include <cstddef>
#include <cstdlib>
#include <string>

namespace offramp {

// `usual` times OFFRAMP_TEST_SCALE.
inline size_t scaled(size_t usual) {
  const char* scale = std::getenv("OFFRAMP_TEST_SCALE");
  return usual * (scale == nullptr ? 1 : std::stoul(scale));
}

}  // namespace offramp
