// A release as a BPF program in the kernel, not yet attached to anything. Its tables, its policy
// and its record are frozen, and live exactly as long as it does.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "deploy/deployment.h"
#include "deploy/xdp/kernel.h"

namespace offramp {

// Takes over the flows of `previous`, and its counts if the classes are the same. `flows` is how
// many to remember.
KernelProgram load_release(const Release& release, const KernelProgram& previous = {},
                           std::optional<size_t> flows = {});

// Nothing if the program is not offramp's.
std::optional<Record> record_of(const KernelProgram& program);

std::vector<Count> counts_of(const KernelProgram& program);

}  // namespace offramp
