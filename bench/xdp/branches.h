#pragma once

#include <string>

#include "model/model.h"

namespace offramp {

// C for BPF that has a forest as nested if and else, between offramp's own parser and counters.
std::string branching_program(const Model& model);

// The same with no model: every packet has class 0.
std::string parsing_program();

}  // namespace offramp
