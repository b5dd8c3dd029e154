#include "target/p4/policy.h"

#include "target/p4/port_policy.h"

namespace offramp {

bool rewrites_dscp(const Pipeline& pipeline, Architecture architecture) {
  return classifies_at_egress(pipeline, architecture);
}

P4Table policy_table(const Pipeline& pipeline, Architecture architecture) {
  return port_policy_table(pipeline, architecture);
}

std::vector<P4Entry> default_policy_entries(const Pipeline& pipeline, Architecture architecture,
                                            uint32_t version) {
  return port_policy_entries(pipeline, architecture, version);
}

ControlText write_policy(const Pipeline& pipeline, Architecture architecture) {
  return {write_table(policy_table(pipeline, architecture)), "policy.apply();\n"};
}

}  // namespace offramp
