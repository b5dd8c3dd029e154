// Tables in stages. A table goes in the first stage that has room, after every table whose result
// it reads or overwrites.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "device/device.h"

namespace offramp {

struct Stage {
  std::vector<std::string> tables;
  Resources used{};
};

struct Shortfall {
  std::string resource;  // As "stages", or "ternary key bytes for tree_0".
  size_t needed = 0;
  size_t available = 0;
};

struct Placement {
  // As many as the pipeline takes, which may be more than the device has. Passes share them.
  std::vector<Stage> stages;
  size_t metadata_bits = 0;
  std::vector<Shortfall> shortfalls;

  bool fits() const { return shortfalls.empty(); }
  size_t total(Resource resource) const;
};

Placement place(const Pipeline& pipeline, const Device& device);

}  // namespace offramp
