// The fields that a switch must remember between packets, in v1model's registers.

#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "packet/fields.h"

namespace offramp {

// Each piece is empty if no field needs it. They expect `hdr`, `meta` and `standard_metadata`, and
// the types `headers_t` and `metadata_t`.
struct MemoryText {
  std::string declarations;  // For the top level, after those types.
  std::string ingress;       // Statements that set the fields, before the classifier runs.
  std::string egress;        // Statements.
};

// The fields from kFlow and kQueue.
MemoryText write_remembered_fields(std::span<const Field* const> fields, size_t flow_slots = 65536);

}  // namespace offramp
