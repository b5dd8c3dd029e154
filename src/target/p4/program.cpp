#include "target/p4/program.h"

#include <fmt/format.h>

#include "pipeline/uses.h"
#include "support/error.h"
#include "target/p4/parts.h"
#include "target/p4/policy.h"
#include "target/p4/port_policy.h"

namespace offramp {
namespace {

constexpr std::string_view kHeading = R"(// A packet classifier, written by offramp.
//
// Everything that the model learnt is in the tables' entries, so a retrained model can keep this
// program: see `offramp compile --like`. A table that misses does nothing.

#include <core.p4>
)";

constexpr std::string_view kFeatureTypes = R"(const bit<16> TYPE_FEATURES = 0x88b5;

header ethernet_h {{
    bit<48> destination;
    bit<48> source;
    bit<16> ether_type;
}}

// Each is a float's bits with the sign flipped, and the rest too if it is negative. 0 is missing.
{}
struct headers_t {{
    ethernet_h ethernet;
    features_h features;
{}}}
)";

constexpr std::string_view kFeatureStates = R"(state parse_ethernet {{
    packet.extract(hdr.ethernet);
    transition select(hdr.ethernet.ether_type) {{
        TYPE_FEATURES: parse_features;
        default:       accept;
    }}
}}

state parse_features {{
    packet.extract(hdr.features);
{}    transition accept;
}}
)";

ParserText feature_header_parser(const Pipeline& pipeline, std::string_view own_members) {
  std::string members;
  std::string copies;
  for (size_t i = 0; i < pipeline.inputs.size(); ++i) {
    const Variable& variable = pipeline.variables[i];
    members += fmt::format("{} {};\n", type_of(variable), variable.name);
    copies += fmt::format("    meta.{0} = hdr.features.{0};\n", variable.name);
  }
  return {.types = fmt::format(kFeatureTypes, block("header features_h", members), own_members),
          .states = fmt::format(kFeatureStates, copies),
          .deparser = "packet.emit(hdr.ethernet);\npacket.emit(hdr.features);\n"};
}

// Every byte that Tofino parses takes room in a container until the frame leaves, and the first
// Tofino's egress parses no more than 160.
ExtensionDepth depth_for(const ProgramParts& parts) {
  if (!is_tofino(parts.architecture)) return {};
  if (parts.architecture == Architecture::kTofino2 ||
      !classifies_at_egress(parts.pipeline, parts.architecture)) {
    return {.bytes = 32};
  }
  if (any_from(parts.fields, kPayload)) {
    throw Error(
        "Tofino knows frame.len only at egress, which cannot parse as far as the payload; train "
        "with net.len in its place");
  }
  return {.headers = 3, .bytes = 8};
}

// The header is made of 16-bit words, since Tofino has few containers for a lone byte.
CarryText write_carry(const Pipeline& pipeline) {
  if (pipeline.pass_starts.empty()) return {};
  std::vector<Variable> carried;
  if (pipeline.hitless) carried.push_back({"version", 1});
  for (const VariableId id : carried_between_passes(pipeline))
    carried.push_back(pipeline.variables[id]);

  CarryText carry{.member = "    carry_h carry;\n",
                  .save = "hdr.carry.setValid();\nhdr.carry.pass = meta.pass + 1;\n",
                  .restore = "meta.pass = hdr.carry.pass;\n"};
  std::string members = "bit<16> pass;\n";
  int bits = 0;
  for (const Variable& variable : carried) {
    const int padding = variable.bits % 8 == 0 ? 0 : 16 - variable.bits % 16;
    if (padding > 0) members += fmt::format("@padding bit<{}> pad_{};\n", padding, variable.name);
    bits += padding + variable.bits;
    members += fmt::format("{} {};\n", type_of(variable), variable.name);
    carry.save += fmt::format("hdr.carry.{0} = meta.{0};\n", variable.name);
    carry.restore += fmt::format("meta.{0} = hdr.carry.{0};\n", variable.name);
  }
  if (bits % 16 != 0) members += "@padding bit<8> pad;\n";
  carry.type = "// Goes in front of a frame on its way round to the next pass.\n" +
               block("header carry_h", members) + "\n";
  return carry;
}

}  // namespace

std::string ProgramParts::types(std::string_view own_members) const {
  return carry.type + parser.types + "\n" +
         block("struct metadata_t", classifier.members + std::string(own_members));
}

std::string ProgramParts::classify_control() const {
  return classifier.control.declare("control Classify(inout metadata_t meta)");
}

std::string ProgramParts::if_classifiable(const std::string& statements,
                                          std::string_view otherwise) const {
  if (pipeline.source == Source::kPacket) return statements;
  return fmt::format("if (hdr.features.isValid()) {{\n{}}} else {{\n{}}}\n", indent(statements),
                     indent(otherwise));
}

std::string write_program(const Pipeline& pipeline, Architecture architecture,
                          std::optional<Comparisons> comparisons) {
  ProgramParts parts{
      .pipeline = pipeline,
      .architecture = architecture,
      .classifier = write_classifier(pipeline, architecture,
                                     comparisons.value_or(comparisons_of(architecture))),
      .policy = write_policy(pipeline, architecture),
      .carry = write_carry(pipeline),
  };
  if (pipeline.source == Source::kPacket) {
    parts.fields = find_fields(pipeline.inputs);
    parts.parser = write_parser(parts.fields, rewrites_dscp(pipeline, architecture),
                                parts.carry.member, depth_for(parts));
  } else {
    parts.parser = feature_header_parser(pipeline, parts.carry.member);
  }
  if (parts.has_passes()) parts.parser.deparser.insert(0, "packet.emit(hdr.carry);\n");

  for (const Field* field : parts.fields) {
    if (architecture != Architecture::kV1model &&
        (field->origin == kFlow || field->origin == kQueue)) {
      throw Error("among P4 targets only bmv2 has {}; train without that field", field->name);
    }
  }
  const auto layer = architecture == Architecture::kV1model ? write_v1model
                     : architecture == Architecture::kPsa   ? write_psa
                     : architecture == Architecture::kSume  ? write_sume
                                                            : write_tna;
  return std::string(kHeading) + layer(parts);
}

}  // namespace offramp
