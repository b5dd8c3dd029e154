// The P4 that takes a packet apart and puts it together again. It follows packet/walk.h step by
// step, but leaves out the headers that no chosen field needs.
//
// The text is the same for every architecture. It expects the names `packet`, `hdr` and `meta`, and
// a member of `meta` for each field. Each piece is whole lines, indented as if at the top level.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "packet/fields.h"
#include "target/p4/parser_headers.h"

namespace offramp {

struct ParserText {
  std::string types;     // The constants, the header types and `struct headers_t`.
  std::string states;    // They begin at `parse_ethernet`, and set every field of the packet.
  std::string deparser;  // Statements.
  // The members of the IPv4 header that its checksum covers, options included, with commas between.
  // Empty unless the program rewrites DSCP.
  std::string ipv4_checksummed;
};

// A frame that ends within a header stops the parser with an error. The fields are right all the
// same, so the program must classify that frame like any other. `own_members` are further lines for
// `headers_t`.
//
// A chip may have no room for extension headers as long or as many as the host takes. Past a
// lower `depth`, the parser sets `meta.too_long`, and the fields must not be trusted.
ParserText write_parser(std::span<const Field* const> fields, bool rewrites_dscp,
                        std::string_view own_members = "", ExtensionDepth depth = {});

// The member of `meta` that holds a field: "tcp_srcport".
std::string member_name(const Field& field);

// An architecture's expressions for what it knows about a packet, or "" for what it does not.
struct DeviceValues {
  std::string frame_length;
  std::string ingress_port;
};

// Statements that set the fields from kDevice, for a control or a parser state. A
// field that the device lacks is refused.
std::string write_device_fields(std::span<const Field* const> fields, const DeviceValues& device);

// Statements for an apply block that give an IPv4 or IPv6 packet the code point `dscp`, a bit<6>.
// They mend the IPv4 checksum by arithmetic, unless the architecture has a unit that does.
std::string write_dscp_rewrite(std::string_view dscp, bool mends_checksum = true);

}  // namespace offramp
