#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/model.h"

namespace offramp {

// A forest or polynomial that takes the features `names`, in that order, and answers as before.
// Empty if the model has a feature that is not among them.
std::optional<Model> with_features(Model model, std::span<const std::string> names);

}  // namespace offramp
