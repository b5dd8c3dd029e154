// A pipeline as the things that take room in a stage: its tables, and its actions that run with no
// table of their own.

#pragma once

#include <string>
#include <vector>

#include "device/device.h"
#include "pipeline/uses.h"

namespace offramp {

struct Unit {
  std::string name;
  size_t step = 0;
  Uses uses;
  bool commutes = false;  // It need not wait for others that add to the same variables.
  // A table too deep for one stage goes on in the next. It comes in `slabs`, each of which takes
  // `per_slab`; in each stage that holds any, it also takes `per_stage`.
  size_t slabs = 1;
  Resources per_slab{};
  Resources per_stage{};
};

// In order, with the policy last. The variable after the pipeline's own stands for the version.
std::vector<Unit> units_of(const Pipeline& pipeline, const Device& device);

}  // namespace offramp
