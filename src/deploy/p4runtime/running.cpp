#include "deploy/p4runtime/running.h"

#include "deploy/p4runtime/entries.h"
#include "support/digest.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr uint64_t kSignature = 0x0ff2;
constexpr int kSignatureShift = 48;

uint32_t table_id(const Connection& connection, std::string_view name) {
  for (const pb::P4Info::Table& table : connection.config().p4info().tables()) {
    if (table.preamble().name() == name) return table.preamble().id();
  }
  throw Error("{}: its program has no table {}; deploy with --replace", connection.name(), name);
}

std::vector<pb::Entity> read_counters(Connection& connection) {
  std::vector<pb::Entity> patterns;
  for (const pb::P4Info::Counter& counter : connection.config().p4info().counters()) {
    patterns.emplace_back().mutable_counter_entry()->set_counter_id(counter.preamble().id());
  }
  return connection.read(patterns);
}

}  // namespace

uint64_t cookie_of(std::string_view program) {
  return kSignature << kSignatureShift | digest_of(program) >> (64 - kSignatureShift);
}

bool runs_offramp(const Connection& connection) {
  return connection.config().cookie().cookie() >> kSignatureShift == kSignature;
}

pb::TableEntry read_start(Connection& connection) {
  pb::Entity pattern;
  pattern.mutable_table_entry()->set_table_id(table_id(connection, "classifier.start"));
  pattern.mutable_table_entry()->set_is_default_action(true);
  const std::vector<pb::Entity> found = connection.read({&pattern, 1});
  return canonical((found.empty() ? pattern : found.front()).table_entry());
}

uint32_t policy_table_id(const Connection& connection) {
  return table_id(connection, "SwitchIngress.policy");
}

std::vector<Count> read_counts(Connection& connection, size_t classes) {
  std::vector<Count> counts(classes);
  for (const pb::Entity& entity : read_counters(connection)) {
    const pb::CounterEntry& entry = entity.counter_entry();
    const auto index = static_cast<size_t>(entry.index().index());
    if (index >= classes) continue;
    counts[index].packets = entry.data().packet_count();
    counts[index].bytes = entry.data().byte_count();
  }
  return counts;
}

void clear_counts(Connection& connection) {
  std::vector<pb::Update> updates;
  for (pb::Entity& entity : read_counters(connection)) {
    if (entity.counter_entry().data().packet_count() == 0) continue;
    entity.mutable_counter_entry()->mutable_data()->Clear();
    updates.emplace_back().set_type(pb::Update::MODIFY);
    *updates.back().mutable_entity() = std::move(entity);
  }
  connection.write(updates);
}

}  // namespace offramp
