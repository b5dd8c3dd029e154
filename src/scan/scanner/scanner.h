// A whole scan: compile, detect, run what was found, and detect again with what that settled.

#pragma once

#include <vector>

#include "findings/finding.h"
#include "scan/detect/detect.h"
#include "scan/ir/project.h"
#include "scan/ir/sources.h"

namespace offramp {

struct ScanOptions {
  Path model_folder;  // Empty for the shipped model.
  bool run_code = true;
};

struct ScanResult {
  Project project;
  Scan scan;  // Its findings are in order of file and line.
};

// It forks, so no other thread may be running.
ScanResult scan(const Sources& sources, const ScanOptions& options = {});

struct Identified {
  FunctionId function;
  Finding finding;
};

// The findings of a project that is compiled already. A function in a header may come several
// times.
std::vector<Identified> identify(const Project& project, const CallGraph& graph,
                                 const ScanModel& model, bool run_code);

}  // namespace offramp
