#pragma once

#include <cstddef>

#include "target/xdp/candidates.h"
#include "target/xdp/roles.h"

namespace offramp {

// Joins groups, so that a packet has fewer rows to AND. It spends more memory on that while there
// are more groups than `goal`.
void share_rows(Candidates& candidates, const Roles& roles, size_t goal);

}  // namespace offramp
