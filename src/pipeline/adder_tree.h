#pragma once

#include <cstddef>

#include "pipeline/pipeline.h"

namespace offramp {

// Tables that add to one score must run one after another. This deals them out over `lanes` copies
// of each score, which can grow side by side, and joins the copies in pairs before the decision.
// The pipeline must end in Highest, and have no Sum yet.
void spread_sums(Pipeline& pipeline, size_t lanes);

}  // namespace offramp
