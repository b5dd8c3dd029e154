// The layer for Tofino and Tofino 2. The classifier runs at ingress, unless it needs the frame's
// length, which only egress knows. Metadata is zeroed in the parser, where that costs no stage.

#include <fmt/format.h>

#include "support/error.h"
#include "target/p4/parts.h"
#include "target/p4/port_policy.h"

namespace offramp {
namespace {

constexpr std::string_view kProgram = R"(#include <{architecture}.p4>

{types}
struct empty_t {{ }}

{containers}{classify}
parser ParseAtIngress(packet_in packet, out {in_headers} hdr, out {in_meta} meta,
                      out ingress_intrinsic_metadata_t ig_intr_md) {{
{ingress_states}}}

{ingress}
{ingress_deparser}
parser ParseAtEgress(packet_in packet, out {eg_headers} hdr, out {eg_meta} meta,
                     out egress_intrinsic_metadata_t eg_intr_md) {{
{egress_states}}}

{egress}
{egress_deparser}
Pipeline(ParseAtIngress(), SwitchIngress(), EmitAtIngress(),
         ParseAtEgress(), SwitchEgress(), EmitAtEgress()) pipe;
Switch(pipe) main;
)";

constexpr std::string_view kIngress = R"(control SwitchIngress(inout {} hdr, inout {} meta,
                      in ingress_intrinsic_metadata_t ig_intr_md,
                      in ingress_intrinsic_metadata_from_parser_t ig_prsr_md,
                      inout ingress_intrinsic_metadata_for_deparser_t ig_dprsr_md,
                      inout ingress_intrinsic_metadata_for_tm_t ig_tm_md))";

constexpr std::string_view kIngressDeparser =
    R"(control EmitAtIngress(packet_out packet, inout {} hdr, in {} meta,
                      in ingress_intrinsic_metadata_for_deparser_t ig_dprsr_md))";

constexpr std::string_view kEgress = R"(control SwitchEgress(inout {} hdr, inout {} meta,
                     in egress_intrinsic_metadata_t eg_intr_md,
                     in egress_intrinsic_metadata_from_parser_t eg_prsr_md,
                     inout egress_intrinsic_metadata_for_deparser_t eg_dprsr_md,
                     inout egress_intrinsic_metadata_for_output_port_t eg_oport_md))";

constexpr std::string_view kEgressDeparser =
    R"(control EmitAtEgress(packet_out packet, inout {} hdr, in {} meta,
                     in egress_intrinsic_metadata_for_deparser_t eg_dprsr_md))";

constexpr std::string_view kIngressIntrinsics =
    "packet.extract(ig_intr_md);\npacket.advance(PORT_METADATA_SIZE);\n";
constexpr std::string_view kEgressIntrinsics = "packet.extract(eg_intr_md);\n";

constexpr std::string_view kWire =
    R"(// Forwarding is yours to set: this table joins ports in pairs.
action send(PortId_t port) {
    ig_tm_md.ucast_egress_port = port;
}
table wire {
    key = { ig_intr_md.ingress_port : exact; }
    actions = { send; @defaultonly NoAction; }
    const default_action = NoAction();
    size = 512;
}

)";

// Ingress drops a frame that ends within a header, unless the program reads the parser's error.
constexpr std::string_view kKeepCutFrames =
    R"(// A frame that ends within a header is classified all the same.
if (ig_prsr_md.parser_err != PARSER_ERROR_OK) {
    ig_dprsr_md.drop_ctl = 0;
}
)";

constexpr std::string_view kUnlessTooLong = R"(if (meta.too_long == 0) {{
{}}} else {{
    // The parser could not reach the fields, so the host must classify this frame.
    ig_tm_md.ucast_egress_port = {};  // The CPU's Ethernet port.
}}
)";

// A table takes one stage, where joining the pipe's number to the port's would take two.
constexpr std::string_view kRecirculate =
    R"(// Sends a frame round again, by the recirculation port of the pipe that it came in on.
action go_round(PortId_t port) {{
    ig_tm_md.ucast_egress_port = port;
}}
table recirculate {{
    key = {{ ig_intr_md.ingress_port[8:7] : exact @name("pipe"); }}
    actions = {{ go_round; @defaultonly NoAction; }}
    const entries = {{
{}    }}
    const default_action = NoAction();
    size = 4;
}}

)";

constexpr std::string_view kMark =
    R"(// A frame whose fields the parser could not reach passes as it is.
if (meta.too_long == 0) {{
    switch (policy.apply().action_run) {{
        mark: {{
{}        }}
    }}
}}
)";

constexpr std::string_view kCarryStates = R"(state start {{
{intrinsics}    transition select(ig_intr_md.ingress_port[6:0]) {{
        {port}:      parse_carry;  // The pipe's recirculation port.
        default: first_pass;
    }}
}}

state parse_carry {{
    packet.extract(hdr.carry);
{restore}    transition accept;
}}

state first_pass {{
    meta.pass = 0;
{clear}    transition parse_ethernet;
}}

)";

// One direction of the pipeline. By default it passes frames on untouched.
struct Gress {
  std::string headers = "empty_t";
  std::string meta = "empty_t";
  std::string states;
  ControlText control;
  ControlText deparser;
};

std::string start_state(std::string_view statements, std::string_view next) {
  return block("state start", fmt::format("{}transition {};\n", statements, next));
}

std::string clear(const ProgramParts& parts) {
  return parts.classifier.clear + "meta.too_long = 0;\n";
}

// Two tables that write one container cannot share a stage.
std::string own_containers(const Pipeline& pipeline, std::string_view gress) {
  std::string text;
  for (const Table* table : tables_of(pipeline)) {
    for (const Key& key : table->tree ? table->keys : std::span<const Key>()) {
      text += fmt::format("@pa_solitary(\"{}\", \"{}\")\n", gress, expression(pipeline, key.slice));
    }
  }
  return text.empty() ? text
                      : "// Each code has a container to itself, so that the features' tables can "
                        "share a stage.\n" +
                            text;
}

std::string recirculation_table(int port) {
  constexpr int kPipes = 4;
  constexpr int kPortsInPipe = 128;
  std::string entries;
  for (int pipe = 0; pipe < kPipes; ++pipe) {
    entries += fmt::format("{}: go_round({});\n", pipe, pipe * kPortsInPipe + port);
  }
  return fmt::format(kRecirculate, indent(entries, 2));
}

Gress classifying(const ProgramParts& parts, std::string_view intrinsics) {
  return {"headers_t",
          "metadata_t",
          start_state(std::string(intrinsics) + clear(parts), "parse_ethernet") + "\n" +
              parts.parser.states,
          {std::string(ProgramParts::kInstance) + parts.policy.declarations},
          {"", parts.parser.deparser}};
}

Gress classifying_ingress(const ProgramParts& parts) {
  const std::string intrinsics =
      std::string(kIngressIntrinsics) +
      write_device_fields(parts.fields, {.ingress_port = "ig_intr_md.ingress_port"});
  Gress ingress = classifying(parts, intrinsics);
  std::string last = parts.policy.statements;
  if (parts.has_passes()) {
    const int port = parts.architecture == Architecture::kTofino ? 68 : 6;
    ingress.states =
        fmt::format(kCarryStates, fmt::arg("intrinsics", indent(kIngressIntrinsics)),
                    fmt::arg("port", port),
                    fmt::arg("restore", indent(parts.carry.restore + "meta.too_long = 0;\n")),
                    fmt::arg("clear",
                             indent(intrinsics.substr(kIngressIntrinsics.size()) + clear(parts)))) +
        parts.parser.states;
    ingress.control.declarations += recirculation_table(port);
    last = fmt::format("if (meta.pass == {}) {{\n    hdr.carry.setInvalid();\n{}}} else {{\n{}}}\n",
                       parts.pipeline.pass_starts.size(), indent(last),
                       indent(parts.carry.save + "recirculate.apply();\n"));
  }
  const std::string classify = "classifier.apply(meta);\n" +
                               fmt::format(kUnlessTooLong, indent(last),
                                           parts.architecture == Architecture::kTofino ? 64 : 2);
  ingress.control.statements =
      std::string(kKeepCutFrames) + parts.if_classifiable(classify, "ig_dprsr_md.drop_ctl = 1;\n");
  return ingress;
}

Gress classifying_egress(const ProgramParts& parts) {
  if (parts.has_passes())
    throw Error("several passes need net.len in place of frame.len; train with that");
  Gress egress = classifying(parts, std::string(kEgressIntrinsics) + "meta.marked = false;\n");
  egress.control.statements =
      "// The chip counts the frame check, and the model does not.\n" +
      write_device_fields(parts.fields, {.frame_length = "(eg_intr_md.pkt_length - 4)"}) +
      "classifier.apply(meta);\n" +
      fmt::format(kMark, indent(write_dscp_rewrite("meta.dscp", false), 3));
  egress.deparser.declarations = "Checksum() ipv4_checksum;\n\n";
  egress.deparser.statements.insert(
      0,
      block("if (meta.marked)", fmt::format("hdr.ipv4.checksum = ipv4_checksum.update({{\n{}}});\n",
                                            indent(parts.parser.ipv4_checksummed))));
  return egress;
}

}  // namespace

std::string write_tna(const ProgramParts& parts) {
  const bool at_egress = classifies_at_egress(parts.pipeline, parts.architecture);
  const Gress in = at_egress ? Gress{.states = start_state(kIngressIntrinsics, "accept"),
                                     .control = {std::string(kWire), "wire.apply();\n"}}
                             : classifying_ingress(parts);
  const Gress eg = at_egress ? classifying_egress(parts)
                             : Gress{.states = start_state(kEgressIntrinsics, "accept")};
  return fmt::format(
      kProgram,
      fmt::arg("architecture", parts.architecture == Architecture::kTofino ? "tna" : "t2na"),
      fmt::arg("types", parts.types(at_egress ? "bit<1> too_long;\nbit<6> dscp;\nbool marked;\n"
                                              : "bit<1> too_long;\n")),
      fmt::arg("containers", own_containers(parts.pipeline, at_egress ? "egress" : "ingress")),
      fmt::arg("classify", parts.classify_control()), fmt::arg("in_headers", in.headers),
      fmt::arg("in_meta", in.meta), fmt::arg("ingress_states", indent(in.states)),
      fmt::arg("ingress", in.control.declare(fmt::format(kIngress, in.headers, in.meta))),
      fmt::arg("ingress_deparser",
               in.deparser.declare(fmt::format(kIngressDeparser, in.headers, in.meta))),
      fmt::arg("eg_headers", eg.headers), fmt::arg("eg_meta", eg.meta),
      fmt::arg("egress_states", indent(eg.states)),
      fmt::arg("egress", eg.control.declare(fmt::format(kEgress, eg.headers, eg.meta))),
      fmt::arg("egress_deparser",
               eg.deparser.declare(fmt::format(kEgressDeparser, eg.headers, eg.meta))));
}

}  // namespace offramp
