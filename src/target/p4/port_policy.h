// The plainest policy, which every architecture can run: a class picks a port, or is dropped.

#pragma once

#include <cstdint>
#include <vector>

#include "target/p4/tables.h"

namespace offramp {

// Tofino knows a frame's length only at egress. There the port is already chosen, so a class sets
// the DSCP instead.
bool classifies_at_egress(const Pipeline& pipeline, Architecture architecture);

// A table named `policy` that is keyed on the version and the class, and has no actions yet.
P4Table class_table(const Pipeline& pipeline, Architecture architecture);

P4Table port_policy_table(const Pipeline& pipeline, Architecture architecture);

std::vector<P4Entry> port_policy_entries(const Pipeline& pipeline, Architecture architecture,
                                         uint32_t version);

}  // namespace offramp
