#pragma once

#include <cstdint>
#include <string_view>

namespace offramp {

// Tells apart contents that differ by accident. Bundles and switches store it, so it cannot change.
uint64_t digest_of(std::string_view content);

}  // namespace offramp
