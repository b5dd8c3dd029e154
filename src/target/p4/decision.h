// The steps that pick a class from scores, in two spellings.

#pragma once

#include <string>

#include "pipeline/pipeline.h"
#include "target/p4/text.h"

namespace offramp {

enum class Comparisons {
  kConditions,  // `if (a > b)`.
  kSignBits,    // For a chip that cannot compare two fields: subtract, then match the sign.
};

// The text for the pipeline's Vote, if any, and Highest.
ControlText write_decision(const Pipeline& pipeline, Comparisons comparisons);

}  // namespace offramp
