#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "scan/corpus/manifest.h"
#include "scan/detect/graph.h"

namespace offramp {

struct CompiledPackage {
  CompiledPackage(Package listed, const Path& work);

  Package package;
  Path folder;
  Project project;
  CallGraph graph;
  std::vector<std::string> labels;  // Of each function; empty where it counts neither way.
  std::vector<bool> is_unsure;
};

using Corpus = std::deque<CompiledPackage>;
using Packages = std::vector<const CompiledPackage*>;

// Fetches and compiles what an earlier run has not.
Corpus load_corpus(std::span<const Package> packages, const Path& work);

// "none", then the other labels in order.
std::vector<std::string> labels_of(const Packages& packages);

}  // namespace offramp
