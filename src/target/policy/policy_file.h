// A policy file has a line for each class that is not to be treated as by default:
//
//   # Cameras go first.
//   video:      dscp af41, priority 5
//   Smart Plug: drop
//   *:          pass

#pragma once

#include "pipeline/pipeline.h"
#include "support/files.h"
#include "target/policy/policy.h"

namespace offramp {

Policy read_policy(const Path& path, const Pipeline& pipeline);

}  // namespace offramp
