#include "strict_switch.h"

#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "p4runtime.grpc.pb.h"

namespace offramp {
namespace {

namespace pb = p4::v1;
using Context = grpc::ServerContext;
using Field = pb::P4Info::MatchField;

bool is_shortest(const std::string& bytes, int bits) {
  if (bytes.empty() || (bytes.size() > 1 && bytes[0] == 0)) return false;
  const int width = 8 * (bytes.size() - 1) + std::bit_width(static_cast<uint8_t>(bytes[0]));
  return width <= bits;
}

bool is_within(const std::string& value, const std::string& mask) {
  return value.size() <= mask.size() &&
         std::equal(value.rbegin(), value.rend(), mask.rbegin(),
                    [](char bits, char allowed) { return (bits & ~allowed) == 0; });
}

int set_bits(const std::string& bytes) {
  int count = 0;
  for (const char byte : bytes) count += std::popcount(static_cast<uint8_t>(byte));
  return count;
}

// A match that anything passes must be left out.
bool is_sound(const pb::FieldMatch& match, const Field& field) {
  const auto fits = [&](const std::string& bytes) { return is_shortest(bytes, field.bitwidth()); };
  const auto& ternary = match.ternary();
  const auto& range = match.range();
  switch (field.match_type()) {
    case Field::LPM:
      return fits(match.lpm().value()) && match.lpm().prefix_len() > 0;
    case Field::TERNARY:
      return fits(ternary.value()) && fits(ternary.mask()) && set_bits(ternary.mask()) > 0 &&
             is_within(ternary.value(), ternary.mask());
    case Field::RANGE:
      return fits(range.low()) && fits(range.high()) &&
             (set_bits(range.low()) > 0 || set_bits(range.high()) < field.bitwidth());
    default:
      return fits(match.exact().value());
  }
}

template <typename Items>
const auto& with_id(const Items& items, uint32_t id) {
  return *std::ranges::find(items, id, [](const auto& item) { return item.preamble().id(); });
}

bool is_sound(const pb::TableEntry& entry, const pb::P4Info& info) {
  const auto& fields = with_id(info.tables(), entry.table_id()).match_fields();
  const bool ranked = std::ranges::any_of(fields, [](const Field& field) {
    return field.match_type() == Field::TERNARY || field.match_type() == Field::RANGE;
  });
  const auto sound = [&](const auto& match) {
    return is_sound(match, fields[match.field_id() - 1]);
  };
  if (ranked != (entry.priority() > 0) || !std::ranges::all_of(entry.match(), sound)) return false;
  if (!entry.has_action()) return true;

  const pb::ActionCall& call = entry.action().action();
  return std::ranges::equal(call.params(), with_id(info.actions(), call.action_id()).params(),
                            [](const auto& given, const auto& declared) {
                              return is_shortest(given.value(), declared.bitwidth());
                            });
}

grpc::StatusCode apply(const pb::Update& update, StrictSwitch::State& state) {
  const pb::TableEntry& entry = update.entity().table_entry();
  if (!is_sound(entry, state.config.p4info())) return grpc::INVALID_ARGUMENT;
  pb::TableEntry bare = entry;
  bare.clear_action();
  const std::string key = bare.SerializeAsString();
  const bool inserts = update.type() == pb::Update::INSERT;
  if (entry.is_default_action()) {
    if (update.type() != pb::Update::MODIFY) return grpc::INVALID_ARGUMENT;
    state.start = entry;
  } else if (inserts == state.entries.contains(key)) {
    return inserts ? grpc::ALREADY_EXISTS : grpc::NOT_FOUND;
  } else if (inserts && state.entries.size() >= state.room) {
    return grpc::RESOURCE_EXHAUSTED;
  } else if (update.type() == pb::Update::DELETE) {
    state.entries.erase(key);
  } else {
    state.entries[key] = entry;
  }
  ++state.writes;
  if (state.after_each_write) state.after_each_write(state);
  return grpc::OK;
}

pb::TableEntry padded(pb::TableEntry entry) {
  for (auto& parameter : *entry.mutable_action()->mutable_action()->mutable_params()) {
    parameter.mutable_value()->insert(0, 1, '\0');
  }
  std::reverse(entry.mutable_match()->begin(), entry.mutable_match()->end());
  return entry;
}

}  // namespace

class StrictSwitch::Server : public pb::P4Runtime::Service {
 public:
  explicit Server(State& state) : state_(state) {}

  std::unique_ptr<grpc::Server> running;

 private:
  grpc::Status StreamChannel(
      Context*, grpc::ServerReaderWriter<pb::StreamMessage, pb::StreamMessage>* stream) override {
    for (pb::StreamMessage message; stream->Read(&message); stream->Write(message)) {
      pb::Arbitration& arbitration = *message.mutable_arbitration();
      if (arbitration.election_id().low() >= state_.highest_election_id + state_.has_leader) {
        leader_ = state_.highest_election_id = arbitration.election_id().low();
      } else {
        arbitration.mutable_election_id()->set_low(state_.highest_election_id);
        arbitration.mutable_status()->set_code(state_.has_leader ? grpc::ALREADY_EXISTS
                                                                 : grpc::NOT_FOUND);
      }
    }
    return grpc::Status::OK;
  }

  grpc::Status GetForwardingPipelineConfig(Context*, const pb::GetConfigRequest* request,
                                           pb::GetConfigResponse* response) override {
    if (request->device_id() != 0) return {grpc::NOT_FOUND, "no such device"};
    *response->mutable_config() = state_.config;
    return grpc::Status::OK;
  }

  grpc::Status SetForwardingPipelineConfig(Context*, const pb::SetConfigRequest* request,
                                           pb::Empty*) override {
    if (request->election_id().low() != leader_) return {grpc::PERMISSION_DENIED, "not the leader"};
    state_.config = request->config();
    state_.entries.clear();
    state_.start.Clear();
    return grpc::Status::OK;
  }

  grpc::Status Write(Context*, const pb::WriteRequest* request, pb::Empty*) override {
    if (request->election_id().low() != leader_) return {grpc::PERMISSION_DENIED, "not the leader"};
    ++state_.requests;
    pb::RpcStatus status;
    while (status.details_size() < request->updates_size()) status.add_details();
    for (int i = request->updates_size(); i-- > 0;) {
      pb::UpdateError error;
      error.set_canonical_code(apply(request->updates(i), state_));
      if (error.canonical_code() != grpc::OK) {
        status.set_code(grpc::UNKNOWN);
        error.set_message("the strict switch does not take this update");
      }
      status.mutable_details(i)->set_value(error.SerializeAsString());
    }
    if (status.code() == grpc::OK) return grpc::Status::OK;
    return {grpc::UNKNOWN, "some updates failed", status.SerializeAsString()};
  }

  grpc::Status Read(Context*, const pb::ReadRequest* request,
                    grpc::ServerWriter<pb::ReadResponse>* writer) override {
    pb::ReadResponse response;
    for (const pb::Entity& pattern : request->entities()) {
      const auto give = [&](const pb::TableEntry& entry) {
        if (!pattern.has_table_entry() || entry.table_id() != pattern.table_entry().table_id())
          return;
        *response.add_entities()->mutable_table_entry() = padded(entry);
      };
      if (pattern.table_entry().is_default_action()) give(state_.start);
      for (const auto& [key, entry] : state_.entries) give(entry);
    }
    writer->Write(response);
    return grpc::Status::OK;
  }

  State& state_;
  std::optional<uint64_t> leader_;
};

std::string StrictSwitch::State::live() const {
  if (!start.has_action()) return "";
  std::string text = start.action().ShortDebugString();
  const std::string& version = start.action().action().params(0).value();
  for (const auto& [key, entry] : entries) {
    if (entry.match(0).exact().value() == version) text += entry.ShortDebugString();
  }
  return text;
}

StrictSwitch::StrictSwitch(const Path& key, const Path& certificate)
    : server_(std::make_unique<Server>(state)) {
  auto credentials = grpc::InsecureServerCredentials();
  if (!key.empty()) {
    grpc::SslServerCredentialsOptions tls(
        GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
    tls.pem_root_certs = read_file(certificate);
    tls.pem_key_cert_pairs = {{read_file(key), read_file(certificate)}};
    credentials = grpc::SslServerCredentials(tls);
  }
  int port = 0;
  server_->running = grpc::ServerBuilder()
                         .AddListeningPort("127.0.0.1:0", credentials, &port)
                         .RegisterService(server_.get())
                         .BuildAndStart();
  address_ = fmt::format("127.0.0.1:{}", port);
}

StrictSwitch::~StrictSwitch() { server_->running->Shutdown(); }

}  // namespace offramp
