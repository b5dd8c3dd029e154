#include "deploy/p4runtime/entries.h"

#include <algorithm>

namespace offramp {
namespace {

void shorten(std::string* number) {
  if (!number->empty())
    number->erase(0, std::min(number->find_first_not_of('\0'), number->size() - 1));
}

void shorten(pb::FieldMatch& match) {
  if (match.has_exact()) shorten(match.mutable_exact()->mutable_value());
  if (match.has_lpm()) shorten(match.mutable_lpm()->mutable_value());
  if (match.has_ternary()) {
    shorten(match.mutable_ternary()->mutable_value());
    shorten(match.mutable_ternary()->mutable_mask());
  }
  if (match.has_range()) {
    shorten(match.mutable_range()->mutable_low());
    shorten(match.mutable_range()->mutable_high());
  }
}

pb::TableEntry key_of(pb::TableEntry entry) {
  entry.clear_action();
  entry.clear_metadata();
  return entry;
}

}  // namespace

pb::TableEntry canonical(pb::TableEntry entry) {
  entry.DiscardUnknownFields();
  auto& matches = *entry.mutable_match();
  std::sort(matches.pointer_begin(), matches.pointer_end(),
            [](const auto* a, const auto* b) { return a->field_id() < b->field_id(); });
  for (pb::FieldMatch& match : matches) shorten(match);

  auto& parameters = *entry.mutable_action()->mutable_action()->mutable_params();
  std::sort(parameters.pointer_begin(), parameters.pointer_end(),
            [](const auto* a, const auto* b) { return a->param_id() < b->param_id(); });
  for (pb::ActionCall::Param& parameter : parameters) shorten(parameter.mutable_value());
  return entry;
}

void add_entry(Entries& entries, const pb::TableEntry& entry) {
  pb::TableEntry plain = canonical(entry);
  std::string key = key_of(plain).SerializeAsString();
  entries.emplace(std::move(key), std::move(plain));
}

Entries read_entries(Connection& connection) {
  std::vector<pb::Entity> patterns;
  for (const pb::P4Info::Table& table : connection.config().p4info().tables()) {
    if (table.match_fields().empty()) continue;
    patterns.emplace_back().mutable_table_entry()->set_table_id(table.preamble().id());
  }
  Entries entries;
  for (const pb::Entity& entity : connection.read(patterns))
    add_entry(entries, entity.table_entry());
  return entries;
}

bool same_action(const pb::TableEntry& a, const pb::TableEntry& b) {
  return a.action().SerializeAsString() == b.action().SerializeAsString();
}

bool same_entry(const Entries::value_type& a, const Entries::value_type& b) {
  return a.first == b.first && same_action(a.second, b.second);
}

pb::Update update_of(pb::Update::Type type, const pb::TableEntry& entry) {
  pb::Update update;
  update.set_type(type);
  *update.mutable_entity()->mutable_table_entry() = entry;
  return update;
}

// Deletions go first, in requests of their own, since they make the room.
size_t write_difference(Connection& connection, const Entries& from, const Entries& to) {
  std::vector<pb::Update> deletions;
  for (const auto& [key, entry] : from) {
    if (!to.contains(key)) deletions.push_back(update_of(pb::Update::DELETE, key_of(entry)));
  }
  std::vector<pb::Update> others;
  for (const auto& [key, entry] : to) {
    const auto old = from.find(key);
    if (old == from.end()) {
      others.push_back(update_of(pb::Update::INSERT, entry));
    } else if (!same_action(old->second, entry)) {
      others.push_back(update_of(pb::Update::MODIFY, entry));
    }
  }
  connection.write(deletions);
  connection.write(others);
  return deletions.size() + others.size();
}

}  // namespace offramp
