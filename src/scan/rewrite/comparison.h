// The tests that a patch adds: for each source file, a program that runs its rewritten functions
// with and without their replacements.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "scan/ir/project.h"
#include "scan/rewrite/backend.h"

namespace offramp::rewriting {

// Where the patch puts its own files, below its root.
constexpr std::string_view kFolder = "offramp";

struct Compared {
  std::string function;
  proof::Recipe recipe;
};

struct Comparison {
  std::string file;  // Its name in kFolder.
  size_t unit = 0;
  std::vector<Compared> functions;
};

bool is_c(const Path& source);

// Throws Left if no test could call the function.
void require_testable(const proof::Recipe& recipe);

std::string comparison_source(const Comparison& comparison, const Project& project,
                              const Path& root, const Backend& backend);

// Builds and runs them all.
std::string comparison_script(std::span<const Comparison> comparisons, const Project& project,
                              const Path& root, const Backend& backend);

}  // namespace offramp::rewriting
