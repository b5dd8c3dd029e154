// The commands, on veth pairs in a network namespace of the test's own.

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/if_link.h>
#include <net/if.h>

#include <random>

#include "deploy/testbed/testbed.h"
#include "deploy/xdp/kernel.h"
#include "harness/scale.h"

namespace offramp {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

const Words kPlace = {"--interface", "wire"};

uint32_t attached_program() {
  uint32_t id = 0;
  bpf_xdp_query_id(if_nametoindex("wire"), 0, &id);
  return id;
}

auto counts(uint64_t of_old, uint64_t of_new) {
  return ElementsAre(Pair("mixed", 0), Pair("new", of_new), Pair("old", of_old));
}

class Live : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT("ip");
    if (!enter_private_network()) GTEST_SKIP() << "a network namespace needs root";
    cable.emplace("wire", 9000);
    old_bundle = bundle_of(scratch, "old", old_model(), {"--target", "xdp"});
    new_bundle = bundle_of(scratch, "new", new_model(), {"--target", "xdp"});
  }

  static void deploy(const std::string& bundle, const Words& flags = {}) {
    must_offramp(Words{"deploy", bundle} + kPlace + flags);
  }

  Words policy(std::string_view text) const { return {"--policy", scratch.write("policy", text)}; }

  // Sends a frame, and gives it as it reaches the stack.
  Frame passed(const Frame& frame, std::chrono::milliseconds patience = 20s) const {
    const Descriptor stack = packet_socket("wire");
    cable->send(frame);
    return receive_from(stack, patience);
  }

  static void expect_refusal(const Words& command, const std::string& message) {
    const uint32_t before = attached_program();
    const Outcome outcome = run_program(command);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(attached_program(), before);
  }

  // Every probe must arrive, in the class of one model or the other.
  void expect_no_loss_during(const std::function<void()>& updates) {
    deploy(old_bundle);
    const Descriptor stack = packet_socket("wire");
    uint64_t lost = 0;
    Traffic traffic([&, frame = probe()] {
      cable->send(frame);
      lost += receive_from(stack) != frame ? 1 : 0;
    });
    updates();
    const uint64_t sent = traffic.stop();
    auto classes = classes_at(kPlace);
    EXPECT_EQ(lost, 0);
    EXPECT_EQ(classes["mixed"], 0);
    EXPECT_GT(classes["old"], 0);
    EXPECT_GT(classes["new"], 0);
    EXPECT_EQ(classes["old"] + classes["new"], sent);
    RecordProperty("packets", std::to_string(sent));
  }

  const Words offramp_deploy = {build_path("offramp"), "deploy"};
  Scratch scratch;
  std::optional<Cable> cable;
  std::string old_bundle;
  std::string new_bundle;
};

TEST_F(Live, CountsAndPassesInBothModesAndLeavesNothingBehind) {
  for (const std::string mode : {"native", "skb"}) {
    deploy(old_bundle, {"--mode", mode});
    EXPECT_EQ(passed(probe()), probe());
    deploy(new_bundle);
    EXPECT_EQ(passed(probe(9000)), probe(9000));
    EXPECT_THAT(classes_at(kPlace), counts(1, 1));
    EXPECT_THAT(classes_at(kPlace, "bytes"), counts(100, 9000));
    EXPECT_THAT(must_offramp(Words{"status"} + kPlace), HasSubstr(mode + " mode) runs new"));
    EXPECT_THAT(must_offramp(Words{"status", "--prometheus"} + kPlace),
                HasSubstr("offramp_bytes_total{place=\"wire\",class=\"new\"} 9000\n"));

    const uint32_t id = attached_program();
    must_offramp(Words{"undeploy"} + kPlace);
    EXPECT_EQ(attached_program(), 0);
    EXPECT_FALSE(open_program(id).handle);
    EXPECT_EQ(run_offramp(Words{"status"} + kPlace).status, 1);
  }
}

TEST_F(Live, LosesNothingDuringUpdates) {
  expect_no_loss_during([&] {
    for (size_t i = 0; i < scaled(50); ++i) deploy(i % 2 == 0 ? new_bundle : old_bundle);
  });
}

TEST_F(Live, LosesNothingWhenDeployIsKilled) {
  expect_no_loss_during([&] {
    std::mt19937 dice(1);  // NOLINT(bugprone-random-generator-seed)
    for (size_t i = 0; i < scaled(50); ++i) {
      const Process doomed(offramp_deploy + Words{i % 2 == 0 ? new_bundle : old_bundle} + kPlace);
      std::this_thread::sleep_for(std::chrono::microseconds(dice() % 40'000));
    }
    deploy(new_bundle);
    deploy(old_bundle);
  });
}

TEST_F(Live, FollowsItsPolicy) {
  deploy(old_bundle, policy("old: drop"));
  EXPECT_EQ(passed(probe(), 200ms), "");
  EXPECT_EQ(passed(probe(300)), probe(300));

  deploy(old_bundle, policy("old: dscp ef, priority 3"));
  const Frame marked = passed(probe());
  EXPECT_EQ(rows_of({&marked, 1}, parse_fields("ip.dsfield.dscp"))[0], Row{46});
  EXPECT_EQ(classes_at(kPlace)["old"], 2);
  EXPECT_THAT(run_offramp(Words{"deploy", old_bundle} + kPlace).err, HasSubstr("had a policy"));
}

TEST_F(Live, SendsAClassOrTheHostsShareToAnotherInterface) {
  const Cable side("side");
  // A veth takes redirected frames only if its peer runs XDP or GRO.
  must_offramp({"deploy", old_bundle, "--interface", "side-peer"});
  deploy(old_bundle, policy("old: interface side"));
  cable->send(probe());
  EXPECT_EQ(side.receive(), probe());

  deploy(old_bundle, policy("old: host\n*: drop") + Words{"--host", "side"});
  cable->send(probe(300));
  cable->send(probe(101));
  EXPECT_EQ(side.receive(), probe(101));
}

TEST_F(Live, AFlowOutlivesAnUpdate) {
  // By the number of packets so far: "new" for the first, then "old".
  Model model = old_model();
  model.features[0].name = "flow.packets";
  auto& forest = std::get<Forest>(model.form);
  forest.tests[0].cuts = {-1, 1};
  forest.trees[0].values = {0, 1, 0, 0, 0, 1, 1, 0, 0};
  const std::string bundle = bundle_of(scratch, "flows", model, {"--target", "xdp"});
  for (int i = 0; i < 2; ++i) {
    deploy(bundle);
    passed(probe());
  }
  EXPECT_THAT(classes_at(kPlace), counts(1, 1));
}

TEST_F(Live, LeavesAForeignProgramUnlessToldToReplaceIt) {
  const bpf_insn pass[] = {{.code = BPF_ALU64 | BPF_MOV, .imm = XDP_PASS},
                           {.code = BPF_JMP | BPF_EXIT}};
  const Descriptor firewall(bpf_prog_load(BPF_PROG_TYPE_XDP, "firewall", "", pass, 2, nullptr));
  ASSERT_EQ(bpf_xdp_attach(if_nametoindex("wire"), firewall.get(), XDP_FLAGS_SKB_MODE, nullptr), 0);
  expect_refusal(offramp_deploy + Words{old_bundle} + kPlace, "not offramp's (firewall, id");
  expect_refusal(Words{build_path("offramp"), "undeploy"} + kPlace, "it is left as it is");
  deploy(old_bundle, {"--replace"});
  EXPECT_THAT(classes_at(kPlace), counts(0, 0));
}

TEST_F(Live, AMistakeChangesNothing) {
  deploy(old_bundle);
  const Words update = offramp_deploy + Words{new_bundle};
  expect_refusal(update + Words{"--interface", "wires"}, "did you mean wire?");
  expect_refusal(update, "give either --interface");
  expect_refusal(update + kPlace + Words{"--mode", "skb"}, "cannot change without a gap");
  expect_refusal(update + kPlace + policy("new: port 2"), "write `interface NAME`");
  expect_refusal(update + kPlace + policy("new: interface far"), "no such interface");
  expect_refusal(offramp_deploy + Words{bundle_of(scratch, "p4", new_model(), {})} + kPlace,
                 "--target xdp");
  expect_refusal(Words{"setpriv", "--bounding-set", "-all"} + update + kPlace, "use sudo");
  must({"ip", "tuntap", "add", "tunnel", "mode", "tun"});
  expect_refusal(update + Words{"--interface", "tunnel"}, "no Ethernet frames");
}

TEST(WalkThrough, WorksAsWritten) {
  SKIP_WITHOUT("tcpreplay-edit");
  SKIP_WITHOUT("tcpdump");
  if (!enter_private_network()) GTEST_SKIP() << "a network namespace needs root";
  const Scratch scratch;
  // The names of its namespaces stay private too.
  std::string script = "mkdir -p /run/netns && mount -t tmpfs none /run/netns && cd \"$0\"\n";
  bool is_command = false;
  for (const std::string& line : lines_of(read_file(source_path("docs/walkthrough-qos.md")))) {
    if (is_command && line != "```") script += line + '\n';
    if (line.starts_with("```")) is_command = line == "```console";
  }
  const std::string output =
      must(with_build_on_path({"timeout", "300", "sh", "-ec", script, scratch.path()}));
  EXPECT_THAT(output, HasSubstr("tos 0x88"));
  EXPECT_THAT(output, testing::ContainsRegex("runs better.*camera +[1-9][0-9,]+ .*dscp 34"));
}

}  // namespace
}  // namespace offramp
