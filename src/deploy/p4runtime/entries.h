// The entries of a switch's tables, in a form that can be compared.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "deploy/p4runtime/connection.h"

namespace offramp {

// By what identifies an entry: its table, its matches and its priority.
using Entries = std::map<std::string, pb::TableEntry>;

// A switch may give back an entry's parts in another order, and its numbers with leading zeros.
pb::TableEntry canonical(pb::TableEntry entry);

void add_entry(Entries& entries, const pb::TableEntry& entry);

// All but the default entries.
Entries read_entries(Connection& connection);

bool same_action(const pb::TableEntry& a, const pb::TableEntry& b);
bool same_entry(const Entries::value_type& a, const Entries::value_type& b);

pb::Update update_of(pb::Update::Type type, const pb::TableEntry& entry);

// Writes the fewest updates that turn `from` into `to`, and returns how many.
size_t write_difference(Connection& connection, const Entries& from, const Entries& to);

}  // namespace offramp
