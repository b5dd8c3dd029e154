#include "target/xdp/roles.h"

#include <algorithm>

#include "support/error.h"

namespace offramp {
namespace {

// The variables that hold bits of fields, and which, the most significant first.
using Copies = std::map<VariableId, std::vector<FieldBits>>;

void append_bits(std::vector<FieldBits>& bits, const Copies& copies, const Slice& slice) {
  const auto end = copies.at(slice.variable).end() - slice.low;
  bits.insert(bits.end(), end - slice.bits, end);
}

Copies copies_of(const Pipeline& pipeline, std::span<const Field* const> inputs) {
  Copies copies;
  for (VariableId id = 0; id < inputs.size(); ++id) {
    for (int bit = pipeline.variables[id].bits; bit-- > 0;) copies[id].push_back({inputs[id], bit});
  }
  for (const Step& step : pipeline.steps) {
    const auto* gather = std::get_if<Gather>(&step);
    if (gather == nullptr) continue;
    std::vector<FieldBits> bits;
    for (const Slice& part : gather->parts) {
      if (!copies.contains(part.variable)) throw Refusal("XDP can gather only a packet's fields");
      append_bits(bits, copies, part);
    }
    if (!copies.emplace(gather->target, bits).second) throw Refusal("XDP gathers a key only once");
  }
  return copies;
}

void require(bool holds, const Table& table, std::string_view fault) {
  if (!holds) throw Refusal("table {} {}, which XDP cannot run", table.name, fault);
}

void sort_by_key(Roles& roles, const Table& table, const Copies& copies) {
  const auto on_field = [&](const Key& key) { return copies.contains(key.slice.variable); };
  if (std::ranges::all_of(table.keys, on_field)) {
    std::vector<FieldBits>& bits = roles.field_keys[&table];
    for (const Key& key : table.keys) append_bits(bits, copies, key.slice);
    return;
  }
  for (const Key& key : table.keys) {
    require(!on_field(key), table, "matches on both fields and codes");
    require(key.match != Match::kRange, table, "matches a range of codes");
    roles.codes.insert(key.slice.variable);
  }
  roles.deciders.push_back(&table);
}

}  // namespace

Roles roles_of(const Pipeline& pipeline, std::span<const Field* const> inputs) {
  const Copies copies = copies_of(pipeline, inputs);
  const std::vector<const Table*> tables = tables_of(pipeline);
  Roles roles;
  for (const Table* table : tables) sort_by_key(roles, *table, copies);

  std::set<VariableId> matched;
  for (const Table* table : std::span(tables).subspan(1)) {
    for (const Key& key : table->keys) matched.insert(key.slice.variable);
    bool encodes = false;
    for (const auto& [variable, op] : table->effects) {
      require(!copies.contains(variable), *table, "changes a gathered key");
      if (!roles.codes.contains(variable)) continue;
      require(roles.field_keys.contains(table), *table, "turns one code into another");
      require(op != Op::kAdd, *table, "adds to a code");
      require(!matched.contains(variable), *table, "changes a code that was already matched");
      encodes = true;
    }
    if (encodes) roles.encoders.push_back(table);
  }
  return roles;
}

}  // namespace offramp
