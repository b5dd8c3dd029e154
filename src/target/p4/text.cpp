#include "target/p4/text.h"

#include <fmt/format.h>

#include "pipeline/entry_text.h"

namespace offramp {
namespace {

constexpr size_t kLineWidth = 90;

std::string write_action(const P4Action& action) {
  std::vector<std::string> parameters;
  for (const auto& [name, bits] : action.parameters) {
    parameters.push_back(fmt::format("bit<{}> {}", bits, name));
  }
  const std::string start = "action " + action.name + "(";
  std::string head = fmt::format("{}{})", start, fmt::join(parameters, ", "));
  if (head.size() > kLineWidth) {
    head =
        fmt::format("{}{})", start, fmt::join(parameters, ",\n" + std::string(start.size(), ' ')));
  }
  return block(head, action.body);
}

}  // namespace

std::string indent(std::string_view lines, int levels) {
  std::string text;
  bool at_start = true;
  for (const char letter : lines) {
    if (at_start && letter != '\n') text.append(4 * levels, ' ');
    text += letter;
    at_start = letter == '\n';
  }
  return text;
}

std::string block(std::string_view head, std::string_view lines) {
  if (lines.empty()) return fmt::format("{} {{ }}\n", head);
  return fmt::format("{} {{\n{}}}\n", head, indent(lines));
}

std::string ControlText::declare(std::string_view head) const {
  return block(head, declarations + block("apply", statements));
}

std::string write_table(const P4Table& table) {
  std::string text;
  std::string actions;
  for (const P4Action& action : table.actions) {
    text += write_action(action);
    actions += action.name + "; ";
  }

  std::string properties;
  if (table.keys.empty()) {
    const P4Action& action = table.actions.front();
    const std::vector<int> zeros(action.parameters.size());
    properties = fmt::format("actions = {{ {}}}\ndefault_action = {}({});\n", actions, action.name,
                             fmt::join(zeros, ", "));
  } else {
    std::string keys;
    for (size_t i = 0; i < table.keys.size(); ++i) {
      const std::string& name = table.key_names[i];
      const std::string_view match = name_of(table.keys[i].match);
      keys += table.slices.contains(name)
                  ? fmt::format("{} : {} @name(\"{}\");\n", table.slices.at(name), match, name)
                  : fmt::format("{} : {};\n", name, match);
    }
    properties = block("key =", keys) +
                 fmt::format("actions = {{ {}@defaultonly NoAction; }}\n", actions) +
                 "const default_action = NoAction();\n";
  }
  properties += fmt::format("size = {};\n{}", table.size, table.properties);
  return fmt::format("// {}\n{}{}\n", table.purpose, text,
                     block("table " + table.name, properties));
}

}  // namespace offramp
