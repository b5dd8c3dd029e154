#pragma once

#include <string>
#include <vector>

#include "fit/fit.h"

namespace offramp {

// For a model that does not fit: changes that were tried and do, as "--no-updates fits, in 9
// stages".
std::vector<std::string> what_would_fit(const Model& model, const Device& device,
                                        const FitOptions& options);

}  // namespace offramp
