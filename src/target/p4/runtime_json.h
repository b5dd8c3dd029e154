// runtime.json: the entries as the P4 tutorials' controller takes them. It speaks P4Runtime, so the
// largest priority wins, and a key that matches anything is left out.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "target/p4/loaded.h"

namespace offramp {

std::string write_runtime_json(std::span<const P4Table> tables, std::string_view target);

// An Error names the entry.
void read_runtime_json(std::string_view text, LoadedTables& tables);

}  // namespace offramp
