// The parts of offramp's program on a switch that are not plain entries.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "deploy/deployment.h"
#include "deploy/p4runtime/connection.h"

namespace offramp {

// A switch keeps a number with its program. Ours tells which program, and that offramp loaded it.
uint64_t cookie_of(std::string_view program);
bool runs_offramp(const Connection& connection);

// The default entry of the table `start`. It picks the live version, and its metadata is the
// record.
pb::TableEntry read_start(Connection& connection);

uint32_t policy_table_id(const Connection& connection);

std::vector<Count> read_counts(Connection& connection, size_t classes);
void clear_counts(Connection& connection);

}  // namespace offramp
