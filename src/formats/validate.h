#pragma once

#include "model/model.h"

namespace offramp {

// Refuses a model whose parts do not fit together, or whose numbers are not finite. The shape of
// each tree is ForestBuilder's concern.
void validate(const Model& model);

}  // namespace offramp
