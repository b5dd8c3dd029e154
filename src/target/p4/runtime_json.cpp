#include "target/p4/runtime_json.h"

#include <simdjson.h>

#include <algorithm>

#include "pipeline/entry_text.h"
#include "support/error.h"
#include "target/p4/json_entries.h"

namespace offramp {
namespace {

namespace json = simdjson::ondemand;

constexpr std::string_view kHeading = R"({{
"target": "{}",
"p4info": "classifier.p4info.txtpb",
"bmv2_json": "classifier.json",
"table_entries": )";

void append_json(std::string& text, const P4Table& table, size_t index) {
  const auto& [action, entry] = table.entries[index];
  text += fmt::format(R"({{"table": "{}")", table.full_name());
  if (table.keys.empty()) {
    append_member(text, "default_action", "true");
  } else {
    append_member(text, "match", "{");
    for (size_t i = 0; i < table.keys.size(); ++i) {
      if (entry.patterns[i] == anything(table.keys[i])) continue;
      append_member(text, table.key_names[i], match_json(table.keys[i], entry.patterns[i]));
    }
    text += '}';
  }
  append_member(text, "action_name", '"' + table.full_name(table.actions[action]) + '"');
  append_parameters(text, "action_params", table, table.entries[index]);
  if (table.needs_priority()) append_member(text, "priority", std::to_string(table.size - index));
  text += '}';
}

// The digits of a number of any width, which simdjson alone hands over as they stand.
std::string_view token_of(json::value value) {
  const std::string_view token = value.raw_json_token();
  return token.substr(0, token.find_first_of(" \t\r\n"));
}

struct Member {
  std::string_view name;
  std::string_view first;
  std::string_view second;
};

// An entry as it is written, in whatever order.
struct Written {
  std::string_view table;
  std::string_view action;
  std::vector<Member> match;
  std::vector<Member> parameters;
  int64_t priority = 0;
  bool is_default = false;
};

std::vector<Member> members_of(json::object object) {
  std::vector<Member> members;
  for (json::field field : object) {
    Member& member = members.emplace_back(Member{field.unescaped_key()});
    if (field.value().type() != json::json_type::array) {
      member.first = token_of(field.value());
      continue;
    }
    for (json::value item : field.value().get_array()) {
      (member.first.empty() ? member.first : member.second) = token_of(item);
    }
  }
  return members;
}

Written written_of(json::object object) {
  Written written;
  for (json::field field : object) {
    const std::string_view name = field.unescaped_key();
    if (name == "table") written.table = field.value().get_string();
    if (name == "action_name") written.action = field.value().get_string();
    if (name == "match") written.match = members_of(field.value().get_object());
    if (name == "action_params") written.parameters = members_of(field.value().get_object());
    if (name == "priority") written.priority = field.value().get_int64();
    if (name == "default_action") written.is_default = field.value().get_bool();
  }
  return written;
}

// Members usually come in order, so the search starts at `hint`.
const Member* find(const std::vector<Member>& members, std::string_view name, size_t hint) {
  if (hint < members.size() && members[hint].name == name) return &members[hint];
  const auto found = std::ranges::find(members, name, &Member::name);
  return found == members.end() ? nullptr : &*found;
}

void load(const Written& written, LoadedTables& tables) {
  const size_t index = tables.find_table(written.table);
  const P4Table& table = tables[index];
  P4Entry given{tables.find_action(index, written.action)};
  for (const auto& [name, bits] : table.actions[given.action].parameters) {
    const Member* member = find(written.parameters, name, given.entry.data.size());
    if (member == nullptr) throw Error("it lacks the parameter {}", name);
    given.entry.data.push_back(parse_bits(member->first, bits));
  }
  if (written.is_default) return tables.set_default(index, std::move(given));

  size_t matched = 0;
  for (size_t i = 0; i < table.keys.size(); ++i) {
    const Key& key = table.keys[i];
    const Member* member = find(written.match, table.key_names[i], matched);
    if (member == nullptr && key.match == Match::kExact)
      throw Error("it lacks the key {}", table.key_names[i]);
    given.entry.patterns.push_back(
        member != nullptr ? parse_pattern(key, member->first, member->second) : anything(key));
    if (member != nullptr) ++matched;
  }
  if (matched != written.match.size())
    throw Error("it matches a key that table {} lacks", table.name);
  if (table.needs_priority() != (written.priority > 0)) {
    throw Error("a priority must be above zero just where a key is ternary or a range");
  }
  tables.add(index, std::move(given), -written.priority);
}

}  // namespace

std::string write_runtime_json(std::span<const P4Table> tables, std::string_view target) {
  std::string text = fmt::format(kHeading, target);
  append_entries(text, tables, append_json);
  return text += "\n}\n";
}

void read_runtime_json(std::string_view text, LoadedTables& tables) {
  size_t count = 0;
  try {
    const simdjson::padded_string padded(text);
    json::parser parser;
    json::document document = parser.iterate(padded);
    for (json::object entry : document["table_entries"].get_array()) {
      load(written_of(entry), tables);
      ++count;
    }
  } catch (const simdjson::simdjson_error& error) {
    throw Error("entry {}: {}", count + 1, error.what());
  } catch (const Error& error) {
    throw Error("entry {}: {}", count + 1, error.what());
  }
}

}  // namespace offramp
