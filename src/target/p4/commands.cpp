#include "target/p4/commands.h"

#include <algorithm>

#include "pipeline/entry_text.h"
#include "support/error.h"

namespace offramp {
namespace {

using Words = std::span<const std::string_view>;

std::vector<Bits> parse_data(const P4Action& action, Words words) {
  if (words.size() != action.parameters.size()) {
    throw Error("action {} takes {} values, not {}", action.name, action.parameters.size(),
                words.size());
  }
  std::vector<Bits> data;
  for (size_t i = 0; i < words.size(); ++i)
    data.push_back(parse_bits(words[i], action.parameters[i].bits));
  return data;
}

Pattern parse_sume_pattern(const Key& key, std::string_view word) {
  const size_t slash = std::min(word.find('/'), word.size());
  return parse_pattern(key, word.substr(0, slash), word.substr(std::min(slash + 1, word.size())));
}

void read_command(std::vector<std::string_view> words, LoadedTables& tables) {
  const std::string_view verb = words[0];
  const bool tcam = verb == "table_tcam_add_entry";
  const bool sume = tcam || verb == "table_cam_add_entry";
  if ((!sume && verb != "table_add" && verb != "table_set_default") ||
      words.size() < (tcam ? 4U : 3U)) {
    throw Error("`{:.40}` does not begin a whole command that adds an entry", verb);
  }
  const size_t index = tables.find_table(words[1]);
  const P4Table& table = tables[index];
  int64_t rank = 0;
  const auto take_rank = [&](size_t at) {
    rank = parse_bits(words[at], 32).get_si();
    words.erase(words.begin() + at);
  };
  if (tcam) take_rank(2);
  if (verb == "table_add" && table.needs_priority() && words.size() > 3)
    take_rank(words.size() - 1);

  P4Entry entry{tables.find_action(index, words[2])};
  const P4Action& action = table.actions[entry.action];
  const Words rest = Words(words).subspan(3);
  if (verb == "table_set_default") {
    entry.entry.data = parse_data(action, rest);
    return tables.set_default(index, std::move(entry));
  }
  if (rest.size() <= table.keys.size() || rest[table.keys.size()] != "=>") {
    throw Error("table {} takes {} keys, then `=>`", table.name, table.keys.size());
  }
  for (size_t i = 0; i < table.keys.size(); ++i) {
    entry.entry.patterns.push_back(sume ? parse_sume_pattern(table.keys[i], rest[i])
                                        : parse_pattern(table.keys[i], rest[i]));
  }
  entry.entry.data = parse_data(action, rest.subspan(table.keys.size() + 1));
  tables.add(index, std::move(entry), rank);
}

void append_data(std::string& text, const Entry& entry) {
  for (const Bits& value : entry.data) append_hex(text += ' ', value);
}

}  // namespace

std::string write_commands(std::span<const P4Table> tables) {
  std::string text;
  std::string start;  // It comes last, since it turns the model on.
  for (const P4Table& table : tables) {
    for (size_t i = 0; i < table.entries.size(); ++i) {
      const auto& [action, entry] = table.entries[i];
      const std::string names = table.full_name() + " " + table.full_name(table.actions[action]);
      if (table.keys.empty()) {
        append_data(start = "table_set_default " + names, entry);
        continue;
      }
      append_entry(text += "table_add " + names + " ", table.keys, entry);
      // Here the smallest priority wins.
      text += table.needs_priority() ? fmt::format(" {}\n", i + 1) : "\n";
    }
  }
  return text + start + '\n';
}

std::string write_sume_commands(std::span<const P4Table> tables) {
  std::string text;
  for (const P4Table& table : tables) {
    const bool tcam = table.needs_priority();
    for (size_t address = 0; address < table.entries.size(); ++address) {
      const auto& [action, entry] = table.entries[address];
      text += tcam ? fmt::format("table_tcam_add_entry {} {} ", table.name, address)
                   : fmt::format("table_cam_add_entry {} ", table.name);
      text += table.actions[action].name;
      for (const Pattern& pattern : entry.patterns) {
        append_hex(text += ' ', pattern.value);
        if (tcam) append_hex(text += '/', pattern.extent);
      }
      append_data(text += " =>", entry);
      text += '\n';
    }
  }
  return text;
}

void read_commands(std::string_view text, LoadedTables& tables) {
  for (size_t line = 1; !text.empty(); ++line) {
    const size_t end = std::min(text.find('\n'), text.size());
    std::vector<std::string_view> words = words_of(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    if (words.empty() || words[0].starts_with('#')) continue;
    try {
      read_command(std::move(words), tables);
    } catch (const Error& error) {
      throw Error("line {}: {}", line, error.what());
    }
  }
}

}  // namespace offramp
