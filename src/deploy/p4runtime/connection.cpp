#include "deploy/p4runtime/connection.h"

#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <chrono>
#include <future>
#include <thread>

#include "p4runtime.grpc.pb.h"
#include "support/error.h"
#include "support/progress.h"

namespace offramp {
namespace {

using namespace std::chrono_literals;

constexpr auto kGreetingTime = 5s;
constexpr auto kWorkingTime = 120s;

// A switch takes a moment to notice that the last client was killed.
constexpr int kElections = 20;
constexpr auto kBetweenElections = 100ms;

// gRPC's own limits are 4 MB for a message, and 8 KB for an error, which lists a whole batch.
constexpr size_t kBatchUpdates = 1000;
constexpr size_t kBatchBytes = size_t{1} << 20;
constexpr int kLargestError = 16 << 20;
constexpr size_t kLargestPem = size_t{1} << 22;

struct Call : grpc::ClientContext {
  explicit Call(std::chrono::seconds patience) {
    set_deadline(std::chrono::system_clock::now() + patience);
  }
};

std::string read_pem(const Path& path) {
  if (path.empty()) return "";
  std::string text = read_file(path, kLargestPem);
  if (text.find("-----BEGIN ") == text.npos) throw Error("{}: it is not in PEM form", path);
  return text;
}

std::shared_ptr<grpc::Channel> open_channel(const Endpoint& endpoint, const Access& access) {
  gpr_set_log_function([](gpr_log_func_args*) {});
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_MAX_METADATA_SIZE, kLargestError);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto credentials =
      endpoint.tls ? grpc::SslCredentials({read_pem(access.authority), read_pem(access.key),
                                           read_pem(access.certificate)})
                   : grpc::InsecureChannelCredentials();
  return grpc::CreateCustomChannel("dns:///" + endpoint.address, credentials, arguments);
}

void check(const grpc::Status& status, const Endpoint& endpoint, std::string_view task) {
  if (status.ok()) return;
  std::string_view mend;
  if (status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::DEADLINE_EXCEEDED) {
    mend = endpoint.tls ? "; check the address and --tls-ca, or give --plaintext if it has no TLS"
                        : "; check that it runs and listens there, and give --tls-ca if it has TLS";
  }
  if (status.error_code() == grpc::NOT_FOUND) mend = "; check --device-id";
  throw Error("{}: cannot {}: {}{}", endpoint.name, task, status.error_message(), mend);
}

}  // namespace

struct Connection::Transport {
  std::unique_ptr<pb::P4Runtime::Stub> stub;
  std::unique_ptr<grpc::ClientContext> stream_call;
  std::unique_ptr<grpc::ClientReaderWriter<pb::StreamMessage, pb::StreamMessage>> stream;

  // Opens a new stream, and gives the verdict: the stream's own status if it closes without one.
  pb::Arbitration stand_for_election(const pb::StreamMessage& request) {
    close_stream();
    stream_call = std::make_unique<grpc::ClientContext>();
    auto verdict = std::async(std::launch::async, [&] {
      stream = stub->StreamChannel(stream_call.get());
      stream->Write(request);
      pb::StreamMessage answer;
      while (stream->Read(&answer)) {
        if (answer.has_arbitration()) return answer.arbitration();
      }
      const grpc::Status status = std::exchange(stream, nullptr)->Finish();
      pb::Arbitration refused;
      refused.mutable_status()->set_code(status.ok() ? grpc::UNAVAILABLE : status.error_code());
      refused.mutable_status()->set_message(status.error_message());
      return refused;
    });
    if (verdict.wait_for(kGreetingTime) == std::future_status::timeout) stream_call->TryCancel();
    return verdict.get();
  }

  void close_stream() {
    if (!stream) return;
    stream_call->TryCancel();
    std::exchange(stream, nullptr)->Finish();
  }
};

Connection::Connection(Endpoint endpoint, Access access)
    : endpoint_(std::move(endpoint)),
      access_(std::move(access)),
      transport_(new Transport{pb::P4Runtime::NewStub(open_channel(endpoint_, access_))}) {
  pb::GetConfigRequest request;
  request.set_device_id(endpoint_.device_id);
  request.set_response_type(pb::GetConfigRequest::P4INFO_AND_COOKIE);
  pb::GetConfigResponse response;
  Call call(kGreetingTime);
  const grpc::Status status =
      transport_->stub->GetForwardingPipelineConfig(&call, request, &response);
  // That is how bmv2 says that it has no program.
  if (status.error_code() != grpc::FAILED_PRECONDITION)
    check(status, endpoint_, "reach the switch");
  config_ = response.config();
}

Connection::~Connection() { transport_->close_stream(); }

std::vector<pb::Entity> Connection::read(std::span<const pb::Entity> patterns) {
  pb::ReadRequest request;
  request.set_device_id(endpoint_.device_id);
  request.mutable_entities()->Add(patterns.begin(), patterns.end());
  Call call(kWorkingTime);
  const auto reader = transport_->stub->Read(&call, request);
  std::vector<pb::Entity> entities;
  for (pb::ReadResponse response; reader->Read(&response);) {
    for (pb::Entity& entity : *response.mutable_entities()) entities.push_back(std::move(entity));
  }
  check(reader->Finish(), endpoint_, "read from the switch");
  return entities;
}

// It stands with the lowest id that can win, so that it displaces nobody, and any controller can
// take over afterwards.
void Connection::arbitrate() {
  election_id_.set_low(access_.election_id.value_or(1));
  for (int election = 0; election < kElections; ++election) {
    pb::StreamMessage request;
    request.mutable_arbitration()->set_device_id(endpoint_.device_id);
    *request.mutable_arbitration()->mutable_election_id() = election_id_;
    const pb::Arbitration verdict = transport_->stand_for_election(request);
    const auto code = static_cast<grpc::StatusCode>(verdict.status().code());
    if (code == grpc::OK) return;
    if (code == grpc::NOT_FOUND && verdict.has_election_id()) {
      // Nobody leads, but the switch remembers an earlier leader's id.
      election_id_ = verdict.election_id();
    } else if (code == grpc::ALREADY_EXISTS || code == grpc::INVALID_ARGUMENT) {
      std::this_thread::sleep_for(kBetweenElections);
    } else {
      check({code, verdict.status().message()}, endpoint_, "become the switch's controller");
    }
  }
  throw Error("{}: another controller leads the switch; stop it, or give a higher --election-id",
              name());
}

void Connection::set_config(pb::Config config) {
  pb::SetConfigRequest request;
  request.set_device_id(endpoint_.device_id);
  *request.mutable_election_id() = election_id_;
  request.set_action(pb::SetConfigRequest::VERIFY_AND_COMMIT);
  *request.mutable_config() = config;
  pb::Empty response;
  Call call(kWorkingTime);
  check(transport_->stub->SetForwardingPipelineConfig(&call, request, &response), endpoint_,
        "load the program");
  config.clear_p4_device_config();
  config_ = std::move(config);
}

void Connection::write(std::span<const pb::Update> updates) {
  for (size_t done = 0; done < updates.size();) {
    pb::WriteRequest request;
    request.set_device_id(endpoint_.device_id);
    *request.mutable_election_id() = election_id_;
    const std::span batch = updates.subspan(done, std::min(kBatchUpdates, updates.size() - done));
    for (size_t i = 0, bytes = 0; i < batch.size() && bytes < kBatchBytes; ++i, ++done) {
      *request.add_updates() = batch[i];
      bytes += batch[i].ByteSizeLong();
    }
    pb::Empty response;
    Call call(kWorkingTime);
    const grpc::Status status = transport_->stub->Write(&call, request, &response);

    pb::RpcStatus details;
    details.ParseFromString(status.error_details());
    for (int i = 0; i < std::min(details.details_size(), request.updates_size()); ++i) {
      pb::UpdateError error;
      error.ParseFromString(details.details(i).value());
      if (error.canonical_code() == grpc::RESOURCE_EXHAUSTED) {
        throw Error("{}: {} is full; use a smaller model", name(), table_name(batch[i]));
      }
      if (error.canonical_code() != grpc::OK) {
        throw Error("{}: the switch refused a write to {}: {} (code {})", name(),
                    table_name(batch[i]), error.message(), error.canonical_code());
      }
    }
    check(status, endpoint_, "write to the switch");
    progress("Writing entries", done, updates.size());
  }
}

std::string Connection::table_name(const pb::Update& update) const {
  for (const pb::P4Info::Table& table : config_.p4info().tables()) {
    if (table.preamble().id() == update.entity().table_entry().table_id()) {
      return "table " + table.preamble().alias();
    }
  }
  return "its counters";
}

}  // namespace offramp
