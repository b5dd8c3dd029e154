// The table that decides what becomes of each class.

#pragma once

#include <cstdint>
#include <vector>

#include "target/p4/tables.h"
#include "target/p4/text.h"

namespace offramp {

// Whether the policy can rewrite DSCP, for which the parser must keep the IP headers.
bool rewrites_dscp(const Pipeline& pipeline, Architecture architecture);

P4Table policy_table(const Pipeline& pipeline, Architecture architecture);

// Class i leaves by port i + 1.
std::vector<P4Entry> default_policy_entries(const Pipeline& pipeline, Architecture architecture,
                                            uint32_t version);

// For the control that holds the classifier: v1model's Ingress, say.
ControlText write_policy(const Pipeline& pipeline, Architecture architecture);

}  // namespace offramp
