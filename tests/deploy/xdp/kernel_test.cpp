// Frames go through the real kernel's test run, and must be counted in the model's class.

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/if_ether.h>

#include <chrono>
#include <thread>

#include "deploy/testbed/testbed.h"
#include "deploy/xdp/bpf/shared.h"
#include "deploy/xdp/program.h"
#include "engine/engine.h"
#include "engine/random/random_models.h"
#include "formats/model_file.h"
#include "map/map.h"
#include "pipeline/interpret.h"
#include "target/xdp/classifier.h"

namespace offramp {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Loaded {
 public:
  explicit Loaded(const Pipeline& pipeline, const std::optional<Policy>& policy = {},
                  std::optional<size_t> flows = {})
      : loaded_(load_release(release_of(pipeline, policy.value_or(default_policy(pipeline))), {},
                             flows)),
        expected_(pipeline.labels.size()) {}

  // Gives the verdict, and changes the frame as the program does.
  uint32_t run(Frame& frame) const {
    const xdp_md layout{.data_end = std::min<uint32_t>(frame.size(), first_buffer)};
    Frame out(frame.size() + 64, '\0');
    bpf_test_run_opts options{.sz = sizeof(options),
                              .data_in = frame.data(),
                              .data_out = out.data(),
                              .data_size_in = static_cast<uint32_t>(frame.size()),
                              .data_size_out = static_cast<uint32_t>(out.size())};
    if (first_buffer > 0) {
      options.ctx_in = &layout;
      options.ctx_size_in = sizeof(layout);
    }
    checked(bpf_prog_test_run_opts(loaded_.handle.get(), &options), "run a frame");
    frame = out.substr(0, options.data_size_out);
    return options.retval;
  }

  bool counts_in(Frame frame, uint32_t label) {
    run(frame);
    expected_[label].packets += 1;
    expected_[label].bytes += frame.size();
    bpf_map_lookup_elem(loaded_.maps.at("counts").handle.get(), &label, cores_.data());
    Count count;
    for (const ClassCount& core : cores_) {
      count = {count.packets + core.packets, count.bytes + core.bytes};
    }
    return count.packets == expected_[label].packets && count.bytes == expected_[label].bytes;
  }

  // What the parser left in the workspace. The caller stays on one core.
  Row fields_of(Frame frame, const std::vector<const Field*>& fields) const {
    run(frame);
    const KernelMap& map = loaded_.maps.at("workspace");
    const size_t stride = map.value_bytes / sizeof(uint32_t);
    Row all(stride * cores_.size());
    const uint32_t only = 0;
    bpf_map_lookup_elem(map.handle.get(), &only, all.data());
    Row row;
    for (const Field* field : fields) row.push_back(all[sched_getcpu() * stride + field->id]);
    return row;
  }

  uint32_t first_buffer = 0;  // Its bytes, unless the kernel is to choose.

 private:
  KernelProgram loaded_;
  std::vector<Count> expected_;
  std::vector<ClassCount> cores_{static_cast<size_t>(libbpf_num_possible_cpus())};
};

class Xdp : public testing::Test {
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "XDP needs root";
    cpu_set_t one_core{};
    CPU_SET(sched_getcpu(), &one_core);
    sched_setaffinity(0, sizeof(one_core), &one_core);
  }
};

// The kernel runs no frame that is shorter than an Ethernet header.
std::vector<Frame> runnable(std::vector<Frame> frames) {
  std::erase_if(frames, [](const Frame& frame) { return frame.size() < ETH_HLEN; });
  return frames;
}

// One class, whatever these fields hold.
Pipeline reader_of(const std::vector<const Field*>& fields) {
  Pipeline pipeline{.inputs = names_of(fields), .labels = {"all"}};
  for (const Field* field : fields) pipeline.variables.push_back({"field", field->bits});
  pipeline.result = pipeline.variables.size();
  pipeline.variables.push_back({"result", 1});
  pipeline.steps.emplace_back(Table{.entries = {{}}});
  return pipeline;
}

void expect_classes_of(const Model& model, const Pipeline& pipeline, std::span<const Frame> frames,
                       std::span<const Row> rows) {
  FieldBatch batch(model.features.size(), rows.size());
  for (const Row& row : rows) batch.append(row);
  std::vector<uint32_t> classes(rows.size());
  Engine(model).classify(batch, classes);
  Loaded loaded(pipeline);
  for (size_t i = 0; i < frames.size(); ++i) {
    ASSERT_TRUE(loaded.counts_in(frames[i], classes[i])) << testing::PrintToString(rows[i]);
  }
}

TEST_F(Xdp, GivesEveryRealPacketItsModelsClass) {
  SKIP_WITHOUT_SHARED();
  std::vector<Frame> frames = frames_below(shared_path("data/iot"));
  ASSERT_EQ(frames.size(), 134'796);
  for (Frame& frame : frames_below(shared_path("data/formats"))) frames.push_back(std::move(frame));
  const std::vector<Row> rows = rows_of(frames, parse_fields("iisy"));

  for (const char* file :
       {"dt_d11/model.onnx", "rf_10xd8/model.onnx", "xgb_multi/model.json", "linear_svc/model.onnx",
        "svc_linear_ovo/model.onnx", "gaussian_nb/model.onnx", "kmeans_5/model.onnx",
        "lgbm_categorical/model.txt"}) {
    SCOPED_TRACE(file);
    const Model model = read_model(shared_path("models") / file);
    expect_classes_of(model, map_model(model, {.style = {.digit_bits = 8}}), frames, rows);
  }
}

TEST_F(Xdp, ParsesAnyFrameAsTheHostDoes) {
  std::vector<Frame> frames = runnable(random_frames(20'000, 1));
  frames.push_back(ethernet(kTypeIpv4) + ipv4(kProtocolUdp) + udp(7, 9) + Frame(9000, 'x'));
  for (const auto& fields : {parse_fields("iisy"), header_fields()}) {
    const Loaded loaded(reader_of(fields));
    const std::vector<Row> rows = rows_of(frames, fields);
    for (size_t i = 0; i < frames.size(); ++i) {
      ASSERT_EQ(loaded.fields_of(frames[i], fields), rows[i]) << "frame " << i;
    }
  }
}

TEST_F(Xdp, ParsesHeadersThatRunOnIntoASecondBuffer) {
  const std::vector<Frame> frames = runnable(random_frames(5000, 4));
  for (const auto& fields : {parse_fields("iisy"), header_fields()}) {
    Loaded loaded(reader_of(fields));
    loaded.first_buffer = ETH_HLEN;
    try {
      loaded.fields_of(probe(), fields);
    } catch (const Error&) {
      GTEST_SKIP() << "this kernel's test run cannot split a frame";
    }
    const std::vector<Row> rows = rows_of(frames, fields);
    for (size_t i = 0; i < frames.size(); ++i) {
      loaded.first_buffer = ETH_HLEN + i % 90;
      ASSERT_EQ(loaded.fields_of(frames[i], fields), rows[i]) << "frame " << i;
    }
  }
}

// A frame with the values of a row of random_fields(), as far as one can have them.
Frame frame_for(const std::vector<double>& row) {
  const auto value = [&](size_t i) { return i < row.size() ? static_cast<uint32_t>(row[i]) : 0; };
  const uint8_t protocol = value(0) % 2 == 0 ? uint8_t{kProtocolTcp} : value(1);
  Frame frame = value(4) == 1 ? ethernet(kTypeIpv6) + ipv6(kProtocolHopByHop) + extension(protocol)
                              : ethernet(kTypeIpv4) + ipv4(protocol, 0, value(2) << 13);
  frame += tcp(1, 2).replace(4, 4, big_endian(value(5), 4)).replace(12, 2, big_endian(value(3), 2));
  frame.resize(std::clamp<size_t>(value(0), frame.size(), 9000));
  return frame;
}

void expect_as_interpreted(Dice& dice, const Model& model, const MapOptions& options) {
  const Pipeline pipeline = map_model(model, options);
  const FieldBatch batch = random_fields(dice, model, 100);
  std::vector<Frame> frames;
  frames.reserve(batch.rows());
  for (size_t i = 0; i < batch.rows(); ++i) frames.push_back(frame_for(batch.row(i)));
  const std::vector<Row> rows = rows_of(frames, find_fields(pipeline.inputs));
  Loaded loaded(pipeline);
  for (size_t i = 0; i < frames.size(); ++i) {
    const std::vector<uint64_t> keys(rows[i].begin(), rows[i].end());
    ASSERT_TRUE(loaded.counts_in(frames[i], interpret(pipeline, keys).result))
        << testing::PrintToString(keys);
  }
}

TEST_F(Xdp, RunsRandomForestsAsTheInterpreterDoes) {
  for_each_seed(60, [](Dice& dice) {
    const Model model = random_forest(dice);
    const MapOptions options{
        .match = dice.pick(std::array{Match::kRange, Match::kTernary, Match::kLpm}),
        .style = {.widest_code = dice.one_in(3) ? 16 : 2048, .code_per_feature = dice.one_in(2)}};
    expect_as_interpreted(dice, model, options);
  });
}

TEST_F(Xdp, RunsRandomPolynomialsAsTheInterpreterDoes) {
  for_each_seed(30, [](Dice& dice) {
    const Model model = random_polynomial(dice);
    const MapOptions options{
        .mapping = dice.one_in(3) ? Mapping::kPerClassFeature : Mapping::kPerFeature,
        .style = {.digit_bits = dice.one_in(2) ? 4 : 8}};
    expect_as_interpreted(dice, model, options);
  });
}

TEST_F(Xdp, RunsTablesKeyedOnAllFields) {
  for_each_seed(5, [](Dice& dice) {
    Polynomial form{.bias = {0, 900 * dice.normal()}, .terms = {{{}, {}}, {}}};
    form.terms[1] = {{.linear = 5 * dice.normal()}, {.linear = 5 * dice.normal()}};
    const Model model{
        .features = {{"frame.len"}, {"ip.proto"}}, .labels = {"a", "b"}, .form = form};
    expect_as_interpreted(dice, model, {.mapping = Mapping::kPerClass});
  });
}

// Trees that ask about so many fields that their rows outnumber the registers.
TEST_F(Xdp, RunsForestsOverManyFields) {
  const std::vector<const Field*> fields = header_fields();
  const std::vector<Frame> frames = runnable(random_frames(3000, 2));
  const std::vector<Row> rows = rows_of(frames, fields);
  for_each_seed(3, [&](Dice& dice) {
    Forest forest{.bias = {0, 0, 0}, .single_precision = false};
    while (forest.trees.size() < 8) {
      Tree& tree = forest.trees.emplace_back(Tree{.width = 3});
      for (uint32_t split = 0; split < 127; ++split) {
        const uint32_t feature = dice.below(fields.size());
        tree.nodes.push_back({uint32_t(forest.tests.size()), 2 * split + 1, 2 * split + 2});
        forest.tests.push_back({feature, {double(dice.pick(rows)[feature])}});
      }
      for (uint32_t leaf = 0; leaf < 128; ++leaf) tree.nodes.push_back({leaf});
      while (tree.leaf_count() < 128) tree.values.push_back(dice.below(9));
    }
    Model model{.labels = {"a", "b", "c"}, .form = forest};
    for (const std::string& name : names_of(fields)) model.features.push_back({name});
    expect_classes_of(model, map_model(model, {}), frames, rows);
  });
}

Frame datagram(uint8_t from, uint8_t to, size_t payload) {
  return ethernet(kTypeIpv4) + ipv4(kProtocolUdp, 0, 0, from, to) + udp(from, to) +
         Frame(payload, 'x');
}

TEST_F(Xdp, FollowsFlowsAsTheHostDoes) {
  const auto fields = parse_fields("flow.packets,flow.len_min,flow.len_max,flow.len_sum");
  std::vector<Frame> frames = runnable(random_frames(3000, 3));
  Dice dice(3);
  while (frames.size() < 6000) {
    frames.push_back(datagram(dice.below(40), dice.below(40), dice.below(999)));
  }
  const std::vector<Row> rows = rows_of(frames, fields);
  const Loaded loaded(reader_of(fields));
  for (size_t i = 0; i < frames.size(); ++i) {
    ASSERT_EQ(loaded.fields_of(frames[i], fields), rows[i]) << "frame " << i;
  }
}

TEST_F(Xdp, TimesTheGapsOfAFlowInMicroseconds) {
  const auto fields = parse_fields("flow.iat_min,flow.iat_max,flow.iat_sum");
  const Loaded loaded(reader_of(fields));
  const auto start = std::chrono::steady_clock::now();
  EXPECT_THAT(loaded.fields_of(datagram(1, 2, 0), fields), testing::Each(0));
  std::this_thread::sleep_for(20ms);
  const Row gaps = loaded.fields_of(datagram(2, 1, 0), fields);
  EXPECT_THAT(gaps, testing::Each(testing::Ge(20'000)));
  EXPECT_THAT(gaps, testing::Each(testing::Le((std::chrono::steady_clock::now() - start) / 1us)));
}

TEST_F(Xdp, AnEvictedFlowStartsAfreshAndLendsNothing) {
  const auto fields = parse_fields("flow.packets,flow.len_min,flow.len_max");
  const Loaded loaded(reader_of(fields), {}, 16);
  for (int round = 0; round < 3; ++round) {
    for (uint8_t host = 1; host < 250; ++host) {
      const Frame frame = datagram(0, host, host);
      const auto length = static_cast<uint32_t>(frame.size());
      ASSERT_EQ(loaded.fields_of(frame, fields), (Row{1, length, length}));
    }
  }
}

uint32_t ones_complement_sum(std::string_view header) {
  uint32_t sum = 0;
  for (size_t i = 0; i < header.size(); i += 2) {
    sum += load16(reinterpret_cast<const uint8_t*>(&header[i]));
  }
  return sum % 0xffff;
}

TEST_F(Xdp, SetsDscpBehindAnyEncapsulationAndKeepsAllElse) {
  const Loaded loaded(reader_of(parse_fields("iisy")), Policy{{.dscp = 46}});
  const auto fields = parse_fields("ip.dsfield,ipv6.tclass,ipv6.flow");
  const Frame links[] = {ethernet(kTypeIpv4), ethernet(kTypeVlan) + vlan(5, kTypeIpv4),
                         ethernet(kTypeMpls) + mpls(7, true)};
  for (const Frame& link : links) {
    for (int tos = 0; tos < 256; ++tos) {
      const Frame header = ipv4(kProtocolUdp).replace(1, 1, big_endian(tos, 1));
      Frame frame = link + header + udp(1, 2);
      ASSERT_EQ(loaded.run(frame), XDP_PASS);
      EXPECT_EQ(rows_of({&frame, 1}, fields)[0][0], 46 << 2 | tos % 4);
      EXPECT_EQ(ones_complement_sum(frame.substr(link.size(), 20)), ones_complement_sum(header));
    }
  }
  Frame six = ethernet(kTypeIpv6) + ipv6(kProtocolUdp).replace(0, 4, big_endian(0x6ffabcde, 4));
  loaded.run(six);
  EXPECT_EQ(rows_of({&six, 1}, fields)[0], (Row{0, 46 << 2 | 3, 0xabcde}));

  const Frame arp = ethernet(kTypeArp) + Frame(28, 'E');
  Frame after = arp;
  loaded.run(after);
  EXPECT_EQ(after, arp);
}

TEST_F(Xdp, SetsThePriorityInTheOuterTagOrANewOne) {
  const Loaded loaded(reader_of(parse_fields("iisy")), Policy{{.priority = 5}});
  const Frame packet = ipv4(kProtocolUdp) + udp(1, 2);
  const auto tagged = [&](uint16_t control) {
    return ethernet(kTypeVlan) + big_endian(control, 2) + big_endian(kTypeIpv4, 2) + packet;
  };
  Frame plain = ethernet(kTypeIpv4) + packet;
  loaded.run(plain);
  EXPECT_EQ(plain, tagged(0xa000));
  Frame in_vlan = tagged(0x5123);
  loaded.run(in_vlan);
  EXPECT_EQ(in_vlan, tagged(0xb123));
}

TEST(XdpTarget, RefusesWhatAnInterfaceCannotKnow) {
  const auto refuses = [](const char* why) {
    return testing::ThrowsMessage<Refusal>(HasSubstr(why));
  };
  Pipeline pipeline = reader_of(parse_fields("queue.depth"));
  EXPECT_THAT([&] { xdp_classifier(pipeline); }, refuses("before any queue"));
  pipeline.source = Source::kFloat32;
  EXPECT_THAT([&] { xdp_classifier(pipeline); }, refuses("a packet's own fields"));
}

}  // namespace
}  // namespace offramp
