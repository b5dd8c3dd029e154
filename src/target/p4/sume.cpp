// The layer for NetFPGA SUME. Its tools find tables only in the top control, so they stand there.

#include <fmt/format.h>

#include "support/error.h"
#include "target/p4/parts.h"

namespace offramp {
namespace {

constexpr std::string_view kProgram = R"(#include <sume_switch.p4>

{types}
// The architecture demands 256 bits.
struct digest_data_t {{
    bit<256> unused;
}}

@Xilinx_MaxPacketRegion(16384)
parser TopParser(packet_in packet, out headers_t hdr, out metadata_t meta,
                 out digest_data_t digest_data, inout sume_metadata_t sume_metadata) {{
    state start {{
        digest_data.unused = 0;
{clear}        transition parse_ethernet;
    }}

{states}}}

{pipe}
@Xilinx_MaxPacketRegion(16384)
{deparser}
SimpleSumeSwitch(TopParser(), TopPipe(), TopDeparser()) main;
)";

constexpr std::string_view kPipe =
    R"(control TopPipe(inout headers_t hdr, inout metadata_t meta, inout digest_data_t digest_data,
                inout sume_metadata_t sume_metadata))";

constexpr std::string_view kDeparser =
    R"(control TopDeparser(packet_out packet, in headers_t hdr, in metadata_t meta,
                    inout digest_data_t digest_data, inout sume_metadata_t sume_metadata))";

}  // namespace

std::string write_sume(const ProgramParts& parts) {
  if (parts.has_passes()) throw Error("--passes is for the targets bmv2, tofino and tofino2");
  // src_port is one-hot, and so not the port's number.
  const std::string statements = write_device_fields(parts.fields, {"sume_metadata.pkt_len"}) +
                                 parts.classifier.control.statements + parts.policy.statements;
  const ControlText pipe{parts.classifier.control.declarations + parts.policy.declarations,
                         parts.if_classifiable(statements, "sume_metadata.dst_port = 0;\n")};
  return fmt::format(
      kProgram, fmt::arg("types", parts.types()),
      fmt::arg("clear", indent(parts.classifier.clear, 2)),
      fmt::arg("states", indent(parts.parser.states)), fmt::arg("pipe", pipe.declare(kPipe)),
      fmt::arg("deparser", ControlText{"", parts.parser.deparser}.declare(kDeparser)));
}

}  // namespace offramp
