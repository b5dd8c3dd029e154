// What each table of a pipeline is to XDP.
//
// A variable that some table matches on, and that does not come from the packet, is a code. XDP
// never computes one: the tables that write codes and those that match on them are composed ahead
// of time (see candidates.h). All other variables are numbers, which XDP keeps in memory.

#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "packet/fields.h"
#include "pipeline/pipeline.h"
#include "target/xdp/trie.h"

namespace offramp {

struct Roles {
  std::set<VariableId> codes;
  // The tables that are keyed on fields, or on nothing, with each bit of their key.
  std::map<const Table*, std::vector<FieldBits>> field_keys;
  std::vector<const Table*> encoders;  // Those of them, but for the first, that write codes.
  std::vector<const Table*> deciders;  // The tables that are keyed on codes.
};

// Throws a Refusal if a table has no such role.
Roles roles_of(const Pipeline& pipeline, std::span<const Field* const> inputs);

}  // namespace offramp
