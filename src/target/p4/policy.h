// The table that decides what becomes of each class. On v1model it can do all that a policy file
// says, and counts each class; elsewhere it is that of port_policy.h.

#pragma once

#include <cstdint>
#include <vector>

#include "target/p4/tables.h"
#include "target/p4/text.h"
#include "target/policy/policy.h"

namespace offramp {

inline constexpr char kClassCounter[] = "SwitchIngress.class_counts";

// The classes that the program has room for.
size_t most_classes(const Pipeline& pipeline);

// Whether the policy can rewrite DSCP, for which the parser must keep the IP headers.
bool rewrites_dscp(const Pipeline& pipeline, Architecture architecture);

P4Table policy_table(const Pipeline& pipeline, Architecture architecture);

// Class i leaves by port i + 1.
std::vector<P4Entry> default_policy_entries(const Pipeline& pipeline, Architecture architecture,
                                            uint32_t version);

// For v1model. The host is at the unsure class's port, or else at the first that no class has.
std::vector<P4Entry> policy_entries(const Pipeline& pipeline, const Policy& policy,
                                    uint32_t version);

// For the control that holds the classifier: v1model's Ingress, say.
ControlText write_policy(const Pipeline& pipeline, Architecture architecture);

}  // namespace offramp
