// What the JSON files of entries share. Their numbers have any width, which JSON libraries do not
// write, and all their names are identifiers, which need no escapes.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "target/p4/tables.h"

namespace offramp {

// Adds `"name": value` to the object that the text ends within.
void append_member(std::string& text, std::string_view name, std::string_view value);

// A number, or [value, prefix length], [value, mask] or [first, last].
std::string match_json(const Key& key, const Pattern& pattern);

// An object of the action's parameters, as a member.
void append_parameters(std::string& text, std::string_view name, const P4Table& table,
                       const P4Entry& given);

// An array with an item a line. The start table comes last, since it turns the model on.
void append_entries(std::string& text, std::span<const P4Table> tables,
                    void (*append_item)(std::string& text, const P4Table& table, size_t index));

}  // namespace offramp
