#include "target/p4/tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "target/p4/policy.h"

namespace offramp {
namespace {

// Tofino's compiler fails on an int that spans two containers. Bits add and subtract alike.
bool is_int(const Variable& variable) { return variable.is_signed && variable.bits <= 32; }

P4Action action_of(const Pipeline& pipeline, const Table& table) {
  const bool scores = !table.effects.empty() && table.effects[0].op == Op::kAdd;
  P4Action action{table.keys.empty() ? "begin" : (scores ? "add_" : "set_") + table.name};
  if (table.keys.empty() && pipeline.hitless) {
    action.parameters.push_back({"version", 1});
    action.body = "meta.version = version;\n";
  }
  for (const auto [id, op] : table.effects) {
    const Variable& variable = pipeline.variables[id];
    action.parameters.push_back({variable.name, variable.bits});
    // Parameters are unsigned, as P4Runtime demands.
    const std::string cast = is_int(variable) ? "(" + type_of(variable) + ")" : "";
    const std::string combine =
        op == Op::kSet ? "" : fmt::format("meta.{} {} ", variable.name, op == Op::kOr ? '|' : '+');
    action.body += fmt::format("meta.{0} = {1}{2}{0};\n", variable.name, combine, cast);
  }
  return action;
}

P4Table declare(const Pipeline& pipeline, const Table& table, Architecture architecture) {
  const bool sume = architecture == Architecture::kSume;
  P4Table declared{.control = sume ? "" : "classifier",
                   .name = table.name,
                   .purpose = table.purpose,
                   .actions = {action_of(pipeline, table)},
                   .size = table.capacity * (pipeline.hitless && !table.keys.empty() ? 2 : 1)};
  std::vector<Key> keys = table.keys;
  if (!keys.empty()) add_version_key(declared, pipeline);
  // SUME's controller cannot set a default action, so there the start matches a class of zero.
  if (keys.empty() && sume) keys = {{whole(pipeline, pipeline.result), Match::kExact}};

  // Nor can a table there mix match kinds.
  const bool masked = std::ranges::any_of(keys, [](Key key) { return key.match != Match::kExact; });
  for (Key key : keys) {
    if (sume && masked) key.match = Match::kTernary;
    declared.keys.push_back(key);
    std::string name = expression(pipeline, key.slice.variable);
    if (key.slice != whole(pipeline, key.slice.variable)) {
      name += fmt::format("_{}_{}", key.slice.low + key.slice.bits - 1, key.slice.low);
      declared.slices[name] = expression(pipeline, key.slice);
    }
    declared.key_names.push_back(name);
  }
  const bool bmv2 = architecture == Architecture::kV1model || architecture == Architecture::kPsa;
  if (bmv2 && !keys.empty() && keys.back().match == Match::kLpm &&
      keys.back().slice.bits % 8 != 0) {
    const Slice slice = keys.back().slice;
    declared.padding = 8 - slice.bits % 8;
    declared.keys.back().slice.bits += declared.padding;
    declared.slices[declared.key_names.back()] =
        fmt::format("(bit<{}>){}", slice.bits + declared.padding, expression(pipeline, slice));
  }
  return declared;
}

}  // namespace

std::string P4Table::full_name() const { return control.empty() ? name : control + "." + name; }

std::string P4Table::full_name(const P4Action& action) const {
  return control.empty() ? action.name : control + "." + action.name;
}

bool P4Table::needs_priority() const {
  return std::ranges::any_of(
      keys, [](Key key) { return key.match == Match::kTernary || key.match == Match::kRange; });
}

std::vector<P4Table> p4_declarations(const Pipeline& pipeline, Architecture architecture) {
  std::vector<P4Table> tables;
  for (const Table* table : tables_of(pipeline))
    tables.push_back(declare(pipeline, *table, architecture));
  tables.push_back(policy_table(pipeline, architecture));
  return tables;
}

std::vector<P4Table> p4_tables(const Pipeline& pipeline, Architecture architecture,
                               uint32_t version) {
  std::vector<P4Table> tables = p4_declarations(pipeline, architecture);
  auto declared = tables.begin();
  for (const Table* table : tables_of(pipeline)) {
    for (const Entry& entry : table->entries) {
      Entry& copy = declared->entries.emplace_back().entry;
      if (!table->keys.empty()) copy.patterns = version_pattern(pipeline, version);
      if (table->keys.empty() && pipeline.hitless) copy.data = {version};
      if (table->keys.empty() && !declared->keys.empty())
        copy.patterns = {only(declared->keys[0], 0)};
      copy.patterns.insert(copy.patterns.end(), entry.patterns.begin(), entry.patterns.end());
      if (declared->padding > 0)
        copy.patterns.back().extent |= ones(declared->padding) << table->keys.back().slice.bits;
      copy.data.insert(copy.data.end(), entry.data.begin(), entry.data.end());
    }
    ++declared;
  }
  declared->entries = default_policy_entries(pipeline, architecture, version);
  return tables;
}

void add_version_key(P4Table& table, const Pipeline& pipeline) {
  if (!pipeline.hitless) return;
  table.key_names.emplace_back("meta.version");
  table.keys.push_back({{.bits = 1}, Match::kExact});
}

std::vector<Pattern> version_pattern(const Pipeline& pipeline, uint32_t version) {
  if (!pipeline.hitless) return {};
  return {{version, 1}};
}

std::string expression(const Pipeline& pipeline, const Slice& slice) {
  std::string text = expression(pipeline, slice.variable);
  if (slice == whole(pipeline, slice.variable)) return text;
  return fmt::format("{}[{}:{}]", text, slice.low + slice.bits - 1, slice.low);
}

std::string expression(const Pipeline& pipeline, VariableId variable) {
  return "meta." + pipeline.variables[variable].name;
}

std::string signed_expression(const Pipeline& pipeline, VariableId variable) {
  const Variable& declared = pipeline.variables[variable];
  return (is_int(declared) ? "" : fmt::format("(int<{}>)", declared.bits)) +
         expression(pipeline, variable);
}

std::string type_of(const Variable& variable) {
  return fmt::format("{}<{}>", is_int(variable) ? "int" : "bit", variable.bits);
}

}  // namespace offramp
