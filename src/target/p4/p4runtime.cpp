#include "target/p4/p4runtime.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "pipeline/entry_text.h"
#include "target/p4/policy.h"

namespace offramp {
namespace {

constexpr char kNoAction[] = "NoAction";

// The top byte of an id says what kind of thing it names.
enum Kind : uint32_t { kAction = 0x01, kTable = 0x02, kCounter = 0x12 };

using Ids = std::map<std::string, uint32_t>;

// Bob Jenkins's one-at-a-time hash.
uint32_t hash_of(std::string_view name) {
  uint32_t hash = 0;
  for (const unsigned char letter : name) {
    hash = (hash + letter) * 1025;
    hash ^= hash >> 6;
  }
  hash *= 9;
  return (hash ^ hash >> 11) * 32769;
}

// In order of name, each takes the first free id from its hash on.
Ids number(Kind kind, const std::set<std::string>& names) {
  Ids ids;
  std::set<uint32_t> taken;
  for (const std::string& name : names) {
    uint32_t hash = hash_of(name);
    do {
      ids[name] = kind << 24 | (hash++ & 0xffffff);
    } while (!taken.insert(ids[name]).second);
  }
  return ids;
}

struct Numbering {
  explicit Numbering(std::span<const P4Table> all) {
    std::set<std::string> table_names;
    std::set<std::string> action_names = {kNoAction};
    for (const P4Table& table : all) {
      table_names.insert(table.full_name());
      for (const P4Action& action : table.actions) action_names.insert(table.full_name(action));
    }
    tables = number(kTable, table_names);
    actions = number(kAction, action_names);
  }

  Ids tables;
  Ids actions;
};

std::string preamble(const Ids& ids, const std::string& name, std::string_view more = "") {
  return fmt::format("  preamble {{ id: {} name: \"{}\" alias: \"{}\"{} }}\n", ids.at(name), name,
                     name.substr(name.rfind('.') + 1), more);
}

std::string describe_table(const P4Table& table, const Numbering& ids) {
  constexpr std::string_view kMatchTypes[] = {"EXACT", "LPM", "TERNARY", "RANGE"};
  std::string text = "tables {\n" + preamble(ids.tables, table.full_name());
  for (size_t i = 0; i < table.keys.size(); ++i) {
    text += fmt::format("  match_fields {{ id: {} name: \"{}\" bitwidth: {} match_type: {} }}\n",
                        i + 1, table.key_names[i], table.keys[i].slice.bits,
                        kMatchTypes[static_cast<int>(table.keys[i].match)]);
  }
  for (const P4Action& action : table.actions) {
    text += fmt::format("  action_refs {{ id: {} }}\n", ids.actions.at(table.full_name(action)));
  }
  if (!table.keys.empty()) {
    text += fmt::format(
        "  action_refs {{ id: {0} annotations: \"@defaultonly\" scope: DEFAULT_ONLY }}\n"
        "  const_default_action_id: {0}\n",
        ids.actions.at(kNoAction));
  }
  return text + fmt::format("  size: {}\n}}\n", table.size);
}

std::string describe_action(const P4Table& table, const P4Action& action, const Numbering& ids) {
  std::string text = "actions {\n" + preamble(ids.actions, table.full_name(action));
  for (size_t i = 0; const auto& [name, bits] : action.parameters) {
    text += fmt::format("  params {{ id: {} name: \"{}\" bitwidth: {} }}\n", ++i, name, bits);
  }
  return text + "}\n";
}

// A number is its shortest string of bytes, the most significant first. Zero is one byte.
void append_number(std::string& text, std::string_view name, const Bits& value) {
  std::string digits = value.get_str(16);
  if (digits.size() % 2 != 0) digits.insert(0, 1, '0');
  text.append(" ").append(name).append(": \"");
  for (size_t i = 0; i < digits.size(); i += 2) text.append("\\x").append(digits, i, 2);
  text += '"';
}

void append_match(std::string& text, size_t id, const Key& key, const Pattern& pattern) {
  if (key.match != Match::kExact && pattern == anything(key)) return;
  text += fmt::format("  match {{ field_id: {} {} {{", id, name_of(key.match));
  append_number(text, key.match == Match::kRange ? "low" : "value", pattern.value);
  if (key.match == Match::kRange) append_number(text, "high", pattern.extent);
  if (key.match == Match::kTernary) append_number(text, "mask", pattern.extent);
  if (key.match == Match::kLpm) text += fmt::format(" prefix_len: {}", prefix_length(pattern));
  text += " } }\n";
}

void append_update(std::string& text, const P4Table& table, size_t index, const Numbering& ids) {
  const auto& [action, entry] = table.entries[index];
  text += fmt::format("updates {{ type: {} entity {{ table_entry {{\n  table_id: {}\n",
                      table.keys.empty() ? "MODIFY" : "INSERT", ids.tables.at(table.full_name()));
  if (table.keys.empty()) text += "  is_default_action: true\n";
  for (size_t i = 0; i < table.keys.size(); ++i) {
    append_match(text, i + 1, table.keys[i], entry.patterns[i]);
  }
  // Here the highest number wins.
  if (table.needs_priority()) text += fmt::format("  priority: {}\n", table.entries.size() - index);
  text += fmt::format("  action {{ action {{ action_id: {}",
                      ids.actions.at(table.full_name(table.actions[action])));
  for (size_t i = 0; i < entry.data.size(); ++i) {
    text += fmt::format(" params {{ param_id: {}", i + 1);
    append_number(text, "value", entry.data[i]);
    text += " }";
  }
  text += " } }\n} } }\n";
}

std::string heading(std::string_view file, std::string_view message) {
  return fmt::format("# proto-file: {}\n# proto-message: {}\n\n", file, message);
}

}  // namespace

std::string write_p4info(const Pipeline& pipeline, Architecture architecture) {
  const std::vector<P4Table> tables = p4_declarations(pipeline, architecture);
  const Numbering ids(tables);
  const bool v1model = architecture == Architecture::kV1model;
  std::string text = heading("p4/config/v1/p4info.proto", "p4.config.v1.P4Info");
  text += fmt::format("pkg_info {{ arch: \"{}\" }}\n",
                      is_tofino(architecture) ? "tna" : (v1model ? "v1model" : "psa"));
  for (const P4Table& table : tables) text += describe_table(table, ids);
  for (const P4Table& table : tables) {
    for (const P4Action& action : table.actions) text += describe_action(table, action, ids);
  }
  text += fmt::format("actions {{\n{}}}\n",
                      preamble(ids.actions, kNoAction, R"*( annotations: "@noWarn(\"unused\")")*"));
  if (!v1model) return text;
  return text + fmt::format("counters {{\n{}  spec {{ unit: BOTH }}\n  size: {}\n}}\n",
                            preamble(number(kCounter, {kClassCounter}), kClassCounter),
                            most_classes(pipeline));
}

std::string write_p4runtime_entries(std::span<const P4Table> tables) {
  const Numbering ids(tables);
  std::string text = heading("p4/v1/p4runtime.proto", "p4.v1.WriteRequest");
  // The start comes last, since it turns the model on.
  for (const P4Table& table : tables.subspan(1)) {
    for (size_t i = 0; i < table.entries.size(); ++i) append_update(text, table, i, ids);
  }
  append_update(text, tables.front(), 0, ids);
  return text;
}

}  // namespace offramp
