// From a guess to a verdict: runs scanned functions, compares them with reference implementations,
// and proves CRCs and Internet checksums for every input.
//
//   machine/    an interpreter, the only place where scanned code runs
//   reference/  the right answers
//   symbolic/   proofs
//
// The files here find out how to call a function, and which reference it follows.

#pragma once

#include <span>

#include "findings/finding.h"
#include "scan/ir/project.h"

namespace offramp {

// Runs the findings' functions, and writes what that shows into them. A function that gives a
// reference's answers takes its class, whatever was guessed. One that is surely not what was
// guessed gets a confidence of 0. One that cannot be run stays as it is.
void prove(const Project& project, std::span<Finding> findings);

}  // namespace offramp
