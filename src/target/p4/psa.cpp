// The layer for the Portable Switch Architecture, which gives no frame length at ingress.

#include <fmt/format.h>

#include "support/error.h"
#include "target/p4/parts.h"

namespace offramp {
namespace {

constexpr std::string_view kProgram = R"(#include <psa.p4>

{types}
struct empty_t {{ }}

parser ParsePacket(packet_in packet, out headers_t hdr, inout metadata_t meta,
                   in psa_ingress_parser_input_metadata_t istd, in empty_t resubmitted,
                   in empty_t recirculated) {{
    state start {{ transition parse_ethernet; }}

{states}}}

{classify}
{ingress}
{deparser}
// Egress passes frames on untouched.
parser ParseNothing(packet_in packet, out empty_t hdr, inout empty_t meta,
                    in psa_egress_parser_input_metadata_t istd, in empty_t normal,
                    in empty_t cloned_at_ingress, in empty_t cloned_at_egress) {{
    state start {{ transition accept; }}
}}

control SwitchEgress(inout empty_t hdr, inout empty_t meta, in psa_egress_input_metadata_t istd,
                     inout psa_egress_output_metadata_t ostd) {{
    apply {{ }}
}}

control EmitNothing(packet_out packet, out empty_t cloned, out empty_t recirculated,
                    inout empty_t hdr, in empty_t meta, in psa_egress_output_metadata_t istd,
                    in psa_egress_deparser_input_metadata_t edstd) {{
    apply {{ }}
}}

IngressPipeline(ParsePacket(), SwitchIngress(), EmitPacket()) ingress_pipeline;
EgressPipeline(ParseNothing(), SwitchEgress(), EmitNothing()) egress_pipeline;
PSA_Switch(ingress_pipeline, PacketReplicationEngine(), egress_pipeline,
           BufferingQueueingEngine()) main;
)";

constexpr std::string_view kIngress =
    R"(control SwitchIngress(inout headers_t hdr, inout metadata_t meta,
                      in psa_ingress_input_metadata_t istd,
                      inout psa_ingress_output_metadata_t ostd))";

constexpr std::string_view kDeparser =
    R"(control EmitPacket(packet_out packet, out empty_t cloned, out empty_t resubmitted,
                   out empty_t normal, inout headers_t hdr, in metadata_t meta,
                   in psa_ingress_output_metadata_t istd))";

}  // namespace

std::string write_psa(const ProgramParts& parts) {
  if (parts.has_passes()) throw Error("--passes is for the targets bmv2, tofino and tofino2");
  const std::string statements =
      write_device_fields(parts.fields, {.ingress_port = "(PortIdUint_t)istd.ingress_port"}) +
      parts.classifier.clear + "classifier.apply(meta);\n" + parts.policy.statements;
  const ControlText ingress{std::string(ProgramParts::kInstance) + parts.policy.declarations,
                            parts.if_classifiable(statements, "ingress_drop(ostd);\n")};
  return fmt::format(
      kProgram, fmt::arg("types", parts.types()), fmt::arg("states", indent(parts.parser.states)),
      fmt::arg("classify", parts.classify_control()),
      fmt::arg("ingress", ingress.declare(kIngress)),
      fmt::arg("deparser", ControlText{"", parts.parser.deparser}.declare(kDeparser)));
}

}  // namespace offramp
