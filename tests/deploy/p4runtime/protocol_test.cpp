// The commands against a server that is stricter than any switch at hand.

#include <nlohmann/json.hpp>
#include <set>

#include "deploy/p4runtime/endpoint.h"
#include "deploy/testbed/testbed.h"
#include "formats/model_file.h"
#include "strict_switch.h"

namespace offramp {
namespace {

using testing::HasSubstr;

class Protocol : public testing::Test {
 protected:
  Outcome deploy(const std::string& bundle, const Words& flags = {}) const {
    return run_offramp(Words{"deploy", bundle, "--p4runtime", device.address(), "--device-config",
                             scratch.write("config", "compiled")} +
                       flags);
  }

  void expect_error(const Outcome& outcome, const std::string& message) const {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }

  Scratch scratch;
  StrictSwitch device;
  StrictSwitch::State& state = device.state;
  std::string old_bundle = bundle_of(scratch, "old", old_model(), {});
  std::string new_bundle = bundle_of(scratch, "new", new_model(), {"--like", old_bundle});
};

TEST_F(Protocol, WritesEveryMatchKindInBatchesAsTheSpecificationDemands) {
  SKIP_WITHOUT_SHARED();
  const Model model = read_model(shared_path("models/dt_d11/model.onnx"));
  for (const std::string match : {"range", "ternary", "lpm"}) {
    const Outcome outcome =
        deploy(bundle_of(scratch, match, model, {"--match", match}), {"--replace", "--json"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const size_t entries = nlohmann::json::parse(outcome.out).at("entries");
    EXPECT_EQ(state.entries.size(), entries + model.labels.size());
  }
  EXPECT_LT(state.requests, 12);
}

TEST_F(Protocol, AfterEachSingleWriteOneWholeModelIsLive) {
  ASSERT_EQ(deploy(old_bundle).status, 0);
  const std::string before = state.live();
  std::set<std::string> seen;
  state.after_each_write = [&](const auto& now) { seen.insert(now.live()); };
  ASSERT_EQ(deploy(new_bundle).status, 0);
  EXPECT_NE(state.live(), before);
  EXPECT_THAT(seen, testing::UnorderedElementsAre(before, state.live()));
}

TEST_F(Protocol, WritesOnlyWhatChanged) {
  ASSERT_EQ(deploy(old_bundle).status, 0);
  state.writes = 0;
  EXPECT_THAT(deploy(old_bundle).out, HasSubstr("after 0 writes"));
  EXPECT_EQ(state.writes, 0);
  // One entry of the policy, and the record.
  ASSERT_EQ(deploy(old_bundle, {"--policy", scratch.write("policy", "old: drop")}).status, 0);
  EXPECT_EQ(state.writes, 2);
}

TEST_F(Protocol, AFullTableOnOneSwitchChangesNoSwitch) {
  StrictSwitch second;
  const Words both = {"--p4runtime", second.address()};
  ASSERT_EQ(deploy(old_bundle, both).status, 0);
  const std::string before = state.live();
  const size_t entries = state.entries.size();
  second.state.room = entries + 2;
  expect_error(deploy(new_bundle, both), "is full");
  for (const StrictSwitch* each : {&device, &second}) {
    EXPECT_EQ(each->state.live(), before);
    EXPECT_EQ(each->state.entries.size(), entries);
  }
}

TEST_F(Protocol, ReplacesAProgramOnlyWhenTold) {
  state.config.mutable_p4info()->add_tables()->mutable_preamble()->set_name("routes");
  expect_error(deploy(old_bundle), "--replace");
  expect_error(run_offramp({"undeploy", "--p4runtime", device.address()}), "did not load");
  EXPECT_EQ(state.config.p4info().tables(0).preamble().name(), "routes");
  EXPECT_EQ(deploy(old_bundle, {"--replace"}).status, 0);
  EXPECT_EQ(state.config.p4_device_config(), "compiled");
}

TEST_F(Protocol, FollowsAPastLeaderButOustsNoPresentOneUnasked) {
  state.highest_election_id = 70;
  EXPECT_EQ(deploy(old_bundle).status, 0);
  EXPECT_EQ(state.highest_election_id, 70);
  state.has_leader = true;
  expect_error(deploy(new_bundle), "another controller leads");
  EXPECT_THAT(must_offramp({"status", "--p4runtime", device.address()}), HasSubstr("runs old"));
  EXPECT_EQ(deploy(new_bundle, {"--election-id", "71"}).status, 0);
}

TEST_F(Protocol, NamesEachMistake) {
  expect_error(deploy(old_bundle, {"--device-id", "3"}), "check --device-id");
  expect_error(deploy(old_bundle, {"--p4runtime", device.address()}), "twice");
  expect_error(deploy(old_bundle, {"--policy", scratch.write("policy", "old: interface eth0")}),
               "write `port N`");
  expect_error(
      deploy(old_bundle, {"--host", "600", "--policy", scratch.write("policy", "old: host")}),
      "ports end at 510");
  expect_error(deploy(bundle_of(scratch, "xdp", old_model(), {"--target", "xdp"})),
               "--target bmv2");
  const std::string gone = StrictSwitch().address();
  expect_error(deploy(old_bundle, {"--p4runtime", gone}), "cannot reach the switch");
  EXPECT_FALSE(state.config.has_p4info());
}

TEST_F(Protocol, SpeaksMutualTls) {
  SKIP_WITHOUT("openssl");
  const Path key = scratch / "key.pem";
  const Path certificate = scratch / "certificate.pem";
  must({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
        "-subj", "/CN=switch", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out",
        certificate});
  const StrictSwitch secure(key, certificate);
  const Words status = {"status", "--p4runtime", secure.address()};
  const Words identity = {"--tls-cert", certificate, "--tls-key", key};
  expect_error(run_offramp(status), "give --tls-ca");
  expect_error(run_offramp(status + identity), "check the address and --tls-ca");
  EXPECT_THAT(run_offramp(status + identity + Words{"--tls-ca", certificate}).err,
              HasSubstr("no model is deployed"));
}

TEST(Endpoint, OnlyLoopbackGoesWithoutTlsUnasked) {
  for (const char* near : {"localhost:1", "127.0.0.1:9559", "127.3.2.1:1/7", "[::1]:9559"}) {
    EXPECT_FALSE(parse_endpoint(near, {}).tls) << near;
  }
  for (const char* far : {"switch.example:9559", "192.0.2.1:9559", "127.0.0.1.example:1"}) {
    EXPECT_TRUE(parse_endpoint(far, {}).tls) << far;
    EXPECT_FALSE(parse_endpoint(far, {.plaintext = true}).tls) << far;
  }
  EXPECT_EQ(parse_endpoint("localhost:1/7", {}).device_id, 7);
  for (const char* bad : {"localhost", ":1", "::1:9559", "localhost:99999", "localhost:1/x"}) {
    EXPECT_THAT([&] { parse_endpoint(bad, {}); }, fails_with("takes HOST:PORT")) << bad;
  }
}

}  // namespace
}  // namespace offramp
