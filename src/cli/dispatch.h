#pragma once

#include <span>

namespace offramp {

// Runs a command line, and returns the exit status.
int dispatch(std::span<char*> arguments);

}  // namespace offramp
