#pragma once

#include <cstdint>
#include <vector>

namespace offramp {

using Edges = std::vector<std::vector<uint32_t>>;

// The strongly connected components of a graph. Each comes after those that it has edges to.
std::vector<std::vector<uint32_t>> strong_components(const Edges& edges);

}  // namespace offramp
