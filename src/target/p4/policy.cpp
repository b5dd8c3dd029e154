#include "target/p4/policy.h"

#include <fmt/format.h>

#include "support/error.h"
#include "target/p4/parser.h"
#include "target/p4/port_policy.h"

namespace offramp {
namespace {

// The first two are those of port_policy.h.
enum ActionIndex : uint32_t { kSend, kDrop, kSendWithPriority, kSendWithDscp };

constexpr uint32_t kLastPort = 510;  // The next one drops.

constexpr std::string_view kSetPort = "standard_metadata.egress_spec = port;\n";
constexpr std::string_view kSetPriority = "standard_metadata.priority = priority;\n";

constexpr std::string_view kDscpVariables = R"(bool has_new_dscp = false;
bit<6> new_dscp = 0;
)";

// A miss means that no model is loaded.
constexpr std::string_view kApply = R"(if (policy.apply().hit) {{
    class_counts.count((bit<32>){});
{}}} else {{
    mark_to_drop(standard_metadata);
}}
)";

uint32_t port_of(const Pipeline& pipeline, const Treatment& treatment, uint32_t label) {
  const std::string& name = pipeline.labels[label];
  if (treatment.fate == Fate::kInterface) {
    throw Error("the policy sends {} to an interface, which a switch lacks; write `port N`", name);
  }
  uint32_t port = treatment.fate == Fate::kPort ? treatment.port : label + 1;
  if (treatment.fate == Fate::kHost) port = pipeline.unsure.value_or(pipeline.labels.size()) + 1;
  if (port <= kLastPort) return port;
  throw Error("the policy sends {} to port {}, but ports end at {}", name, port, kLastPort);
}

}  // namespace

size_t most_classes(const Pipeline& pipeline) {
  return size_t{1} << pipeline.variables[pipeline.result].bits;
}

bool rewrites_dscp(const Pipeline& pipeline, Architecture architecture) {
  return classifies_at_egress(pipeline, architecture) ||
         (architecture == Architecture::kV1model && pipeline.source == Source::kPacket);
}

P4Table policy_table(const Pipeline& pipeline, Architecture architecture) {
  P4Table table = port_policy_table(pipeline, architecture);
  if (architecture == Architecture::kSume) return table;
  table.control = classifies_at_egress(pipeline, architecture) ? "SwitchEgress" : "SwitchIngress";
  if (architecture != Architecture::kV1model) return table;

  const std::string queue = fmt::format("{}{}", kSetPort, kSetPriority);
  table.actions.push_back({"send_with_priority", {{"port", 9}, {"priority", 3}}, queue});
  if (rewrites_dscp(pipeline, architecture)) {
    table.actions.push_back({"send_with_dscp",
                             {{"port", 9}, {"priority", 3}, {"dscp", 6}},
                             queue + "has_new_dscp = true;\nnew_dscp = dscp;\n"});
  }
  return table;
}

std::vector<P4Entry> default_policy_entries(const Pipeline& pipeline, Architecture architecture,
                                            uint32_t version) {
  return port_policy_entries(pipeline, architecture, version);
}

std::vector<P4Entry> policy_entries(const Pipeline& pipeline, const Policy& policy,
                                    uint32_t version) {
  std::vector<P4Entry> entries = port_policy_entries(pipeline, Architecture::kV1model, version);
  for (uint32_t label = 0; label < policy.size(); ++label) {
    const Treatment& treatment = policy[label];
    auto& [action, entry] = entries[label];
    if (treatment.fate == Fate::kDrop) {
      action = kDrop;
      entry.data.clear();
      continue;
    }
    entry.data = {port_of(pipeline, treatment, label)};
    if (!treatment.priority && !treatment.dscp) continue;
    action = treatment.dscp ? kSendWithDscp : kSendWithPriority;
    entry.data.emplace_back(treatment.priority.value_or(0));
    if (!treatment.dscp) continue;
    if (!rewrites_dscp(pipeline, Architecture::kV1model)) {
      throw Error("the policy sets DSCP, but frames with a feature header have no IP header");
    }
    entry.data.emplace_back(*treatment.dscp);
  }
  return entries;
}

ControlText write_policy(const Pipeline& pipeline, Architecture architecture) {
  const std::string table = write_table(policy_table(pipeline, architecture));
  if (architecture != Architecture::kV1model) return {table, "policy.apply();\n"};

  const bool dscp = rewrites_dscp(pipeline, architecture);
  const std::string rewrite =
      dscp ? block("if (has_new_dscp)", write_dscp_rewrite("new_dscp")) : "";
  return {fmt::format("counter({}, CounterType.packets_and_bytes) class_counts;\n{}\n{}",
                      most_classes(pipeline), dscp ? kDscpVariables : "", table),
          fmt::format(kApply, expression(pipeline, pipeline.result), indent(rewrite))};
}

}  // namespace offramp
