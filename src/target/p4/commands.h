// commands.txt: the entries as simple_switch_CLI takes them, or SUME's tools.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "target/p4/loaded.h"

namespace offramp {

std::string write_commands(std::span<const P4Table> tables);
std::string write_sume_commands(std::span<const P4Table> tables);

// Takes either form. An Error names the line.
void read_commands(std::string_view text, LoadedTables& tables);

}  // namespace offramp
