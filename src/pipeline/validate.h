#pragma once

#include "pipeline/pipeline.h"

namespace offramp {

// Throws unless the program is well formed: whatever runs or emits it may then trust its indices,
// widths and names.
void validate_program(const Pipeline& pipeline);

}  // namespace offramp
