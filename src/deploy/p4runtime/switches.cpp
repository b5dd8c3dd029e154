#include "deploy/p4runtime/switches.h"

#include <google/protobuf/text_format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "deploy/p4runtime/changeover.h"
#include "deploy/p4runtime/compiler.h"
#include "deploy/p4runtime/running.h"
#include "support/error.h"
#include "support/progress.h"
#include "target/p4/p4runtime.h"
#include "target/p4/policy.h"
#include "target/p4/tables.h"

namespace offramp {
namespace {

constexpr Architecture kArchitecture = Architecture::kV1model;

// The switch gets the very text that a bundle holds for other controllers.
template <typename Message>
Message parse_text(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) {
    throw std::logic_error("P4Runtime text that does not parse");
  }
  return message;
}

Version version_of(const Release& release, uint32_t number) {
  const Pipeline& pipeline = release.pipeline;
  std::vector<P4Table> tables = p4_tables(pipeline, kArchitecture, number);
  tables.back().entries = policy_entries(pipeline, release.policy, number);
  for (const P4Table& table : std::span(tables).subspan(1)) {
    if (const size_t room = table.size / (pipeline.hitless ? 2 : 1); table.entries.size() > room) {
      throw Error("table {} would be over full, with {} entries and room for {}; compile again",
                  table.name, table.entries.size(), room);
    }
  }

  Version version;
  const auto request = parse_text<pb::WriteRequest>(write_p4runtime_entries(tables));
  for (const pb::Update& update : request.updates()) {
    const pb::TableEntry& entry = update.entity().table_entry();
    if (entry.is_default_action()) {
      version.start = entry;
    } else {
      add_entry(version.entries, entry);
    }
  }
  version.start.set_metadata(record_text(release.record));
  return version;
}

std::deque<Connection> connect(std::span<const std::string> addresses, const Access& access) {
  std::deque<Connection> connections;
  std::set<std::pair<std::string, uint64_t>> seen;
  for (const std::string& address : addresses) {
    const Endpoint endpoint = parse_endpoint(address, access);
    if (!seen.emplace(endpoint.address, endpoint.device_id).second) {
      throw Error("--p4runtime names {} twice", address);
    }
    connections.emplace_back(endpoint, access);
  }
  return connections;
}

// Every check comes before the first change.
void load_program(std::deque<Connection>& connections, const Pipeline& pipeline,
                  const SwitchOptions& options) {
  pb::Config config;
  config.mutable_cookie()->set_cookie(cookie_of(read_file(options.program)));
  std::vector<Connection*> lacking;
  for (Connection& connection : connections) {
    connection.arbitrate();
    if (connection.config().cookie().cookie() == config.cookie().cookie()) continue;
    if (connection.config().p4info().ByteSizeLong() > 0 && !options.replace) {
      throw Error("{} runs another program; {}--replace loads this one and interrupts traffic",
                  connection.name(),
                  runs_offramp(connection) ? "`compile --like` keeps a bundle's, or else " : "");
    }
    lacking.push_back(&connection);
  }
  if (lacking.empty()) return;

  config.set_p4_device_config(options.device_config.empty() ? compile_p4(options.program)
                                                            : read_file(options.device_config));
  *config.mutable_p4info() = parse_text<pb::P4Info>(write_p4info(pipeline, kArchitecture));
  for (Connection* connection : lacking) connection->set_config(config);
}

Deployment deployment_of(Connection& connection, const Record& record) {
  return {connection.name(), "P4Runtime", record, read_counts(connection, record.labels.size())};
}

}  // namespace

std::vector<Deployment> deploy_to_switches(std::span<const std::string> addresses,
                                           const Access& access, const Release& release,
                                           const SwitchOptions& options) {
  const std::array versions = {version_of(release, 0), version_of(release, 1)};
  std::deque<Connection> connections = connect(addresses, access);
  load_program(connections, release.pipeline, options);

  std::deque<Changeover> changeovers;
  try {
    for (Connection& connection : connections) {
      changeovers.emplace_back(connection, release, versions).prepare();
    }
  } catch (const Error&) {
    for (Changeover& changeover : changeovers) changeover.abandon();
    throw;
  }
  for (Changeover& changeover : changeovers) changeover.commit();

  if (std::ranges::any_of(release.policy, [](const auto& each) { return each.priority > 0; })) {
    notice("bmv2 drops packets with a priority unless it was started with --priority-queues 8");
  }

  std::vector<Deployment> deployments;
  for (size_t i = 0; i < connections.size(); ++i) {
    changeovers[i].clean_up();
    deployments.push_back(deployment_of(connections[i], release.record));
    deployments.back().writes = changeovers[i].writes();
  }
  return deployments;
}

Deployment switch_status(const std::string& address, const Access& access) {
  Connection connection(parse_endpoint(address, access), access);
  std::optional<Record> record;
  if (runs_offramp(connection)) record = parse_record(read_start(connection).metadata());
  if (!record) throw Refusal("no model is deployed on {}", address);
  return deployment_of(connection, *record);
}

bool undeploy_from_switch(const std::string& address, const Access& access) {
  Connection connection(parse_endpoint(address, access), access);
  if (connection.config().p4info().ByteSizeLong() == 0) return false;
  if (!runs_offramp(connection)) {
    throw Error("{} runs a program that offramp did not load; it is left as it is", address);
  }
  connection.arbitrate();

  // The policy goes first, so that no packet is sent on by half a model.
  const Entries all = read_entries(connection);
  Entries model = all;
  const uint32_t policy = policy_table_id(connection);
  std::erase_if(model, [&](const auto& item) { return item.second.table_id() == policy; });
  write_difference(connection, all, model);
  write_difference(connection, model, {});
  clear_counts(connection);

  pb::TableEntry start = read_start(connection);
  const bool was_deployed = !start.metadata().empty();
  start.clear_action();
  start.clear_metadata();
  const pb::Update reset = update_of(pb::Update::MODIFY, start);
  connection.write({&reset, 1});
  return was_deployed;
}

}  // namespace offramp
