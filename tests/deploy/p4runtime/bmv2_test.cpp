// The commands against simple_switch_grpc, in a network namespace of the test's own.

#include <google/protobuf/text_format.h>

#include <deque>
#include <random>

#include "deploy/p4runtime/entries.h"
#include "deploy/testbed/testbed.h"
#include "harness/scale.h"

namespace offramp {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

const std::string kAddress = "127.0.0.1:9559";
const Words kPlace = {"--p4runtime", kAddress};

size_t entries_on_switch() {
  Connection connection(parse_endpoint(kAddress, {}), {});
  return read_entries(connection).size();
}

class Bmv2 : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT("simple_switch_grpc");
    SKIP_WITHOUT("p4c-bm2-ss");
    if (!enter_private_network()) GTEST_SKIP() << "a network namespace needs root";
    Words command = {"simple_switch_grpc", "--no-p4"};
    while (ports.size() < 5) {
      const std::string name = fmt::format("port{}", ports.size());
      command = command + Words{"-i", fmt::format("{}@{}", ports.size(), name)};
      ports.emplace_back(name);
    }
    device.emplace(command + Words{"--", "--priority-queues", "8", "--grpc-server-addr", kAddress});
    for (int i = 0; i < 300 && run_offramp(Words{"status"} + kPlace).status != 1; ++i) {
      std::this_thread::sleep_for(100ms);
    }
    old_bundle = bundle_of(scratch, "old", old_model(), {});
    new_bundle = bundle_of(scratch, "new", new_model(), {"--like", old_bundle});
    deploy(old_bundle);
  }

  static void deploy(const std::string& bundle, const Words& flags = {}) {
    must_offramp(Words{"deploy", bundle} + kPlace + flags);
  }

  Words policy(std::string_view text) const { return {"--policy", scratch.write("policy", text)}; }

  // Both models' classes go to port 1, so every probe must come out there.
  void expect_no_loss_during(const std::function<void(const Words& flags)>& updates) {
    const Words flags = policy("old: port 1\nnew: port 1");
    deploy(old_bundle, flags);
    const size_t entries = entries_on_switch();
    uint64_t lost = 0;
    Traffic traffic([&, frame = probe()] {
      for (int i = 0; i < kInFlight; ++i) ports[0].send(frame);
      for (int i = 0; i < kInFlight; ++i) lost += ports[1].receive() != frame ? 1 : 0;
    });
    updates(flags);
    deploy(old_bundle, flags);
    const uint64_t sent = kInFlight * traffic.stop();
    auto classes = classes_at(kPlace);
    EXPECT_EQ(lost, 0);
    EXPECT_EQ(classes["mixed"], 0);
    EXPECT_GT(classes["new"], 0);
    EXPECT_EQ(classes["old"] + classes["new"], sent);
    EXPECT_EQ(entries_on_switch(), entries);
    RecordProperty("packets", std::to_string(sent));
  }

  static constexpr int kInFlight = 8;

  Scratch scratch;
  std::deque<Cable> ports;
  std::optional<Process> device;
  std::string old_bundle;
  std::string new_bundle;
};

TEST_F(Bmv2, FollowsItsPolicyCountsAndUndeploys) {
  const auto through = [&](size_t port, std::chrono::milliseconds patience = kPatience) {
    ports[0].send(probe());
    return ports[port].receive(patience);
  };
  EXPECT_EQ(through(1), probe());
  deploy(old_bundle, policy("old: host"));
  EXPECT_EQ(through(4), probe());
  deploy(new_bundle, policy("new: port 3, dscp ef, priority 2"));
  const Frame marked = through(3);
  EXPECT_EQ(rows_of({&marked, 1}, parse_fields("ip.dsfield.dscp"))[0], Row{46});
  deploy(new_bundle, policy("new: drop"));
  EXPECT_EQ(through(2, 300ms), "");
  EXPECT_EQ(classes_at(kPlace)["old"], 2);
  EXPECT_EQ(classes_at(kPlace, "bytes")["new"], 200);

  must_offramp(Words{"undeploy"} + kPlace);
  EXPECT_EQ(entries_on_switch(), 0);
  EXPECT_THAT(run_offramp(Words{"status"} + kPlace).err, HasSubstr("no model is deployed"));
}

TEST_F(Bmv2, LosesNothingDuringUpdates) {
  expect_no_loss_during([&](const Words& flags) {
    for (size_t i = 0; i < scaled(5); ++i) deploy(i % 2 == 0 ? new_bundle : old_bundle, flags);
  });
}

TEST_F(Bmv2, LosesNothingWhenDeployIsKilled) {
  expect_no_loss_during([&](const Words& flags) {
    std::mt19937 dice(1);  // NOLINT(bugprone-random-generator-seed)
    for (size_t i = 0; i < scaled(10); ++i) {
      const std::string& bundle = i % 2 == 0 ? new_bundle : old_bundle;
      const Process doomed(Words{build_path("offramp"), "deploy", bundle} + kPlace + flags);
      // Writes come at the start, or after a wait for the packets in flight.
      std::this_thread::sleep_for(std::chrono::milliseconds(250 * (dice() % 3) + dice() % 50));
    }
    deploy(new_bundle, flags);
  });
}

TEST(Mininet, DeliversEachClassToItsOwnHost) {
  for (const char* tool : {"mnexec", "tcpreplay-edit", "simple_switch_grpc", "p4c-bm2-ss"}) {
    SKIP_WITHOUT(tool);
  }
  if (!enter_private_network()) GTEST_SKIP() << "a network namespace needs root";
  const Scratch scratch;
  const Path capture = scratch.write("three.pcap", capture_of({{probe(), probe(), probe(300)}}));
  const std::string table =
      must(with_build_on_path({source_path("examples/mininet/sort.py"),
                               bundle_of(scratch, "old", old_model(), {}), capture}));
  EXPECT_THAT(table, testing::ContainsRegex("old +new +mixed\nthree.pcap +2 +0 +1\n"));
}

std::string sorted_text(const Path& file) {
  google::protobuf::TextFormat::Parser parser;
  parser.AllowUnknownField(true);
  const google::protobuf::LogSilencer about_unknown_fields;
  pb::P4Info info;
  EXPECT_TRUE(parser.ParseFromString(read_file(file), &info)) << file;
  const auto by_id = [](const auto& item) { return item.preamble().id(); };
  std::ranges::sort(*info.mutable_tables(), {}, by_id);
  std::ranges::sort(*info.mutable_actions(), {}, by_id);
  return info.DebugString();
}

TEST(P4Info, AgreesWithTheCompilers) {
  SKIP_WITHOUT("p4c-bm2-ss");
  // Its tables are keyed on parts of a field, and add to signed scores.
  const Model linear{.features = {{"ip.proto"}},
                     .labels = {"low", "high"},
                     .form = Polynomial{{0, -9}, {{{}}, {{.linear = 1}}}}};
  const Scratch scratch;
  for (const Model& model : {old_model(), linear}) {
    const Path bundle = bundle_of(scratch, "bundle", model, {});
    must({"p4c-bm2-ss", bundle / "classifier.p4", "--p4runtime-files", scratch / "p4c.txtpb"});
    EXPECT_EQ(sorted_text(bundle / "classifier.p4info.txtpb"), sorted_text(scratch / "p4c.txtpb"));
  }
}

}  // namespace
}  // namespace offramp
