#include "target/p4/port_policy.h"

#include <algorithm>

#include "packet/fields.h"

namespace offramp {
namespace {

constexpr uint32_t kSumePorts = 4;

std::vector<P4Action> actions_of(const Pipeline& pipeline, Architecture architecture) {
  if (classifies_at_egress(pipeline, architecture)) {
    return {{"pass"},
            {"drop", {}, "eg_dprsr_md.drop_ctl = 1;\n"},
            {"mark", {{"dscp", 6}}, "meta.dscp = dscp;\nmeta.marked = true;\n"}};
  }
  switch (architecture) {
    case Architecture::kV1model:
      return {{"send", {{"port", 9}}, "standard_metadata.egress_spec = port;\n"},
              {"drop", {}, "mark_to_drop(standard_metadata);\n"}};
    case Architecture::kPsa:
      return {{"send", {{"port", 32}}, "send_to_port(ostd, (PortId_t)port);\n"},
              {"drop", {}, "ingress_drop(ostd);\n"}};
    case Architecture::kSume:
      return {{"send", {{"port", 8}}, "sume_metadata.dst_port = port;\n"},
              {"drop", {}, "sume_metadata.dst_port = 0;\n"}};
    default:
      return {{"send", {{"port", 9}}, "ig_tm_md.ucast_egress_port = port;\n"},
              {"drop", {}, "ig_dprsr_md.drop_ctl = 1;\n"}};
  }
}

}  // namespace

bool classifies_at_egress(const Pipeline& pipeline, Architecture architecture) {
  return is_tofino(architecture) && pipeline.source == Source::kPacket &&
         std::ranges::count(pipeline.inputs, kFields[kFrameLen].name) > 0;
}

P4Table class_table(const Pipeline& pipeline, Architecture architecture) {
  P4Table table{.name = "policy", .purpose = "Decides what becomes of each class."};
  add_version_key(table, pipeline);
  table.key_names.push_back(expression(pipeline, pipeline.result));
  table.keys.push_back({whole(pipeline, pipeline.result), Match::kExact});
  // Room for any number of classes that a later model may have.
  const size_t classes = size_t{1} << pipeline.variables[pipeline.result].bits;
  table.size = architecture == Architecture::kSume ? 64 : classes * (pipeline.hitless ? 2 : 1);
  return table;
}

P4Table port_policy_table(const Pipeline& pipeline, Architecture architecture) {
  P4Table table = class_table(pipeline, architecture);
  table.actions = actions_of(pipeline, architecture);
  return table;
}

std::vector<P4Entry> port_policy_entries(const Pipeline& pipeline, Architecture architecture,
                                         uint32_t version) {
  const Key key{whole(pipeline, pipeline.result), Match::kExact};
  std::vector<P4Entry> entries;
  for (uint32_t label = 0; label < pipeline.labels.size(); ++label) {
    Entry& entry = entries.emplace_back(P4Entry{0, {version_pattern(pipeline, version)}}).entry;
    entry.patterns.push_back(only(key, label));
    if (classifies_at_egress(pipeline, architecture)) continue;
    // SUME has a bit for each port; the odd ones lead to the host.
    const bool one_hot = architecture == Architecture::kSume;
    entry.data = {one_hot ? 1U << 2 * ((label + 1) % kSumePorts) : label + 1};
  }
  return entries;
}

}  // namespace offramp
