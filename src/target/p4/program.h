#pragma once

#include <optional>
#include <string>

#include "pipeline/pipeline.h"
#include "target/p4/architecture.h"
#include "target/p4/decision.h"

namespace offramp {

// A whole switch program. It depends on no entry. Throws if the architecture lacks a field.
// `comparisons` lets a test run Tofino's way of deciding on a software switch.
std::string write_program(const Pipeline& pipeline, Architecture architecture,
                          std::optional<Comparisons> comparisons = {});

}  // namespace offramp
