// The layer for v1model, the architecture of bmv2's simple_switch.

#include <fmt/format.h>

#include "target/p4/flows.h"
#include "target/p4/parts.h"

namespace offramp {
namespace {

constexpr std::string_view kProgram = R"(#include <v1model.p4>

{types}
{memory}parser ParsePacket(packet_in packet, out headers_t hdr, inout metadata_t meta,
                   inout standard_metadata_t standard_metadata) {{
{start}
{states}}}

{classify}
{ingress}
{egress}
control KeepChecksums(inout headers_t hdr, inout metadata_t meta) {{
    apply {{ }}
}}

{deparser}
V1Switch(ParsePacket(), KeepChecksums(), SwitchIngress(), SwitchEgress(), KeepChecksums(),
         EmitPacket()) main;
)";

constexpr std::string_view kStart = "state start { transition parse_ethernet; }\n";

constexpr std::string_view kStartWithCarry = R"(state start {
    transition select(meta.recirculated) {
        1:       parse_carry;
        default: parse_ethernet;
    }
}

state parse_carry {
    packet.extract(hdr.carry);
    transition parse_ethernet;
}
)";

constexpr std::string_view kPasses = R"(if (hdr.carry.isValid()) {{
{restore}    hdr.carry.setInvalid();
}} else {{
    meta.pass = 0;
{first}}}
classifier.apply(meta);
if (meta.pass < {last}) {{
{save}}} else {{
{policy}}}
)";

std::string head(std::string_view name) {
  return fmt::format(
      "control {}(inout headers_t hdr, inout metadata_t meta,\n{:{}}inout standard_metadata_t "
      "standard_metadata)",
      name, "", name.size() + 9);
}

}  // namespace

std::string write_v1model(const ProgramParts& parts) {
  const MemoryText memory = write_remembered_fields(parts.fields);
  const std::string first = write_device_fields(parts.fields, {"standard_metadata.packet_length",
                                                               "standard_metadata.ingress_port"}) +
                            memory.ingress + parts.classifier.clear;

  std::string ingress = first + "classifier.apply(meta);\n" + parts.policy.statements;
  std::string egress = memory.egress;
  if (parts.has_passes()) {
    ingress = fmt::format(kPasses, fmt::arg("restore", indent(parts.carry.restore)),
                          fmt::arg("first", indent(first)),
                          fmt::arg("last", parts.pipeline.pass_starts.size()),
                          fmt::arg("save", indent(parts.carry.save)),
                          fmt::arg("policy", indent(parts.policy.statements)));
    egress += block("if (hdr.carry.isValid())",
                    "meta.recirculated = 1;\nrecirculate_preserving_field_list(0);\n");
  }
  const ControlText ingress_control{
      std::string(ProgramParts::kInstance) + parts.policy.declarations,
      parts.if_classifiable(ingress, "mark_to_drop(standard_metadata);\n")};
  return fmt::format(
      kProgram,
      fmt::arg("types",
               parts.types(parts.has_passes() ? "@field_list(0) bit<1> recirculated;\n" : "")),
      fmt::arg("memory", memory.declarations),
      fmt::arg("start", indent(parts.has_passes() ? kStartWithCarry : kStart)),
      fmt::arg("states", indent(parts.parser.states)),
      fmt::arg("classify", parts.classify_control()),
      fmt::arg("ingress", ingress_control.declare(head("SwitchIngress"))),
      fmt::arg("egress", ControlText{"", egress}.declare(head("SwitchEgress"))),
      fmt::arg("deparser", ControlText{"", parts.parser.deparser}.declare(
                               "control EmitPacket(packet_out packet, in headers_t hdr)")));
}

}  // namespace offramp
