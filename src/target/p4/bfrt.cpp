#include "target/p4/bfrt.h"

#include <fmt/format.h>

#include "target/p4/json_entries.h"

namespace offramp {
namespace {

void append_item(std::string& text, const P4Table& table, size_t index) {
  const P4Entry& given = table.entries[index];
  text += fmt::format(R"({{"table_name": "pipe.{}", "action": "{}", "key": {{)", table.full_name(),
                      table.full_name(table.actions[given.action]));
  for (size_t i = 0; i < table.keys.size(); ++i) {
    append_member(text, table.key_names[i], match_json(table.keys[i], given.entry.patterns[i]));
  }
  if (table.needs_priority()) append_member(text, "$MATCH_PRIORITY", std::to_string(index));
  append_parameters(text += '}', "data", table, given);
  if (table.keys.empty()) append_member(text, "is_default_entry", "true");
  text += '}';
}

}  // namespace

std::string write_bfrt_json(std::span<const P4Table> tables) {
  std::string text;
  append_entries(text, tables, append_item);
  return text + '\n';
}

}  // namespace offramp
