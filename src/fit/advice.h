#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fit/fit.h"

namespace offramp {

// Whether the device's target can run a pipeline at all, which its resources do not tell.
using CanRun = std::function<bool(const Device&, const Pipeline&)>;

// For a model that does not fit: changes that were tried and do, as "--no-updates fits, in 9
// stages".
std::vector<std::string> what_would_fit(const Model& model, const Device& device,
                                        const FitOptions& options, const CanRun& can_run);

}  // namespace offramp
