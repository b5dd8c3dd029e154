// The files for a P4Runtime controller, in protobuf's text form. Their ids are those that p4c
// gives, so the entries suit the compiler's P4Info as well as this one.

#pragma once

#include <span>
#include <string>

#include "pipeline/pipeline.h"
#include "target/p4/tables.h"

namespace offramp {

// A p4.config.v1.P4Info with the tables, their actions and the counter.
std::string write_p4info(const Pipeline& pipeline, Architecture architecture);

// A p4.v1.WriteRequest that lacks only the device and the election id.
std::string write_p4runtime_entries(std::span<const P4Table> tables);

}  // namespace offramp
