#pragma once

#include <vector>

#include "findings/finding.h"
#include "scan/ir/project.h"
#include "scan/ir/sources.h"

namespace offramp {

struct Compilation {
  Project project;
  std::vector<Problem> problems;
};

// Compiles what has changed since the last scan. It forks, so no other thread may be running.
Compilation compile(const Sources& sources);

}  // namespace offramp
