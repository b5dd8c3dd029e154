// What `compile` and `verify` print.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bundle/check.h"
#include "fit/fit.h"

namespace offramp {

struct Imitation {
  size_t trees = 0;
  size_t leaves = 0;
  double disagreement = 0;
  size_t rows = 0;
};

struct Compilation {
  Path bundle;
  std::string target;
  Device device;
  Fit fit;
  std::optional<Imitation> imitation;  // If the tables are those of trees that imitate the model.
  std::vector<std::string> advice;     // If it does not fit.
};

std::string compile_text(const Compilation& compilation);
std::string compile_json(const Compilation& compilation);

// "stages: needs 14, has 12, so 2 more", a line for each shortfall.
std::string shortfall_text(const Compilation& compilation);

std::string verify_text(const Path& bundle, const BundleVerdict& result);
std::string verify_json(const BundleVerdict& result);

// One sentence.
std::string verdict_sentence(const Verdict& verdict);

}  // namespace offramp
