#include "target/p4/json_entries.h"

#include <fmt/format.h>

#include "pipeline/entry_text.h"

namespace offramp {

void append_member(std::string& text, std::string_view name, std::string_view value) {
  if (text.back() != '{') text += ", ";
  text.append("\"").append(name).append("\": ").append(value);
}

std::string match_json(const Key& key, const Pattern& pattern) {
  if (key.match == Match::kExact) return pattern.value.get_str();
  const Bits second = key.match == Match::kLpm ? prefix_length(pattern) : pattern.extent;
  return fmt::format("[{}, {}]", pattern.value.get_str(), second.get_str());
}

void append_parameters(std::string& text, std::string_view name, const P4Table& table,
                       const P4Entry& given) {
  append_member(text, name, "{");
  for (size_t i = 0; i < given.entry.data.size(); ++i) {
    append_member(text, table.actions[given.action].parameters[i].name,
                  given.entry.data[i].get_str());
  }
  text += '}';
}

void append_entries(std::string& text, std::span<const P4Table> tables,
                    void (*append_item)(std::string& text, const P4Table& table, size_t index)) {
  text += "[\n";
  for (const P4Table& table : tables.subspan(1)) {
    for (size_t i = 0; i < table.entries.size(); ++i) {
      append_item(text += "    ", table, i);
      text += ",\n";
    }
  }
  append_item(text += "    ", tables.front(), 0);
  text += "\n]";
}

}  // namespace offramp
