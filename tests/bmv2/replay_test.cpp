// Bundles as a user makes them, on real traffic. A frame must leave unchanged by the port of the
// class that the model's reference evaluation gives it.

#include <fmt/format.h>

#include <map>
#include <sstream>

#include "formats/model_file.h"
#include "model/evaluate.h"
#include "pipeline/inputs.h"
#include "pipeline/store.h"
#include "switch.h"

namespace offramp {
namespace {

using Words = std::vector<std::string>;
using RealRow = std::vector<double>;

Path shared_model(const std::string& name) {
  const Path folder = shared_path("models") / name;
  return exists(folder / "model.onnx") ? folder / "model.onnx" : folder / "model.json";
}

void offramp(Words command, const Words& flags) {
  command.insert(command.end(), flags.begin(), flags.end());
  const Outcome outcome = run_offramp(command);
  if (outcome.status != 0) throw Error("offramp {}: {}", fmt::join(command, " "), outcome.err);
}

// Each line of a CSV file but the first.
std::vector<Words> records_of(const Path& path) {
  std::vector<Words> records;
  for (const std::string& line : lines_of(read_file(path))) {
    std::istringstream cells(line);
    records.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) records.back().push_back(cell);
  }
  records.erase(records.begin());
  return records;
}

std::vector<Frame> iot_frames() { return frames_below(shared_path("data/iot")); }

// Some of every device, and every Ethernet layout.
std::vector<Frame> sample_frames() {
  std::vector<Frame> frames = frames_below(shared_path("data/formats"));
  const std::vector<Frame> all = iot_frames();
  for (size_t i = 0; i < all.size(); i += 40) frames.push_back(all[i]);
  return frames;
}

void expect_ports(Switch& bmv2, const Model& model, std::span<const Frame> frames,
                  std::span<const RealRow> rows) {
  Departures expected(model.labels.size() + 1);
  for (size_t i = 0; i < frames.size(); ++i)
    expected[predict(model, rows[i]) + 1].push_back(frames[i]);
  const auto is_used = [](const std::vector<Frame>& port) { return !port.empty(); };
  ASSERT_GT(std::ranges::count_if(expected, is_used), 1) << "one class would prove nothing";

  const Departures departures = bmv2.replay(frames);
  for (size_t port = 0; port < expected.size(); ++port) {
    EXPECT_EQ(departures[port].size(), expected[port].size()) << "port " << port;
    EXPECT_TRUE(departures[port] == expected[port]) << "port " << port << " has other frames";
  }
}

void expect_ports(Switch& bmv2, const Model& model, std::span<const Frame> frames) {
  std::vector<RealRow> rows;
  for (const Row& row : rows_of(frames, find_fields(feature_names(model)))) {
    rows.emplace_back(row.begin(), row.end());
  }
  expect_ports(bmv2, model, frames, rows);
}

class Replay : public WithBmv2 {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_SHARED();
    WithBmv2::SetUp();
  }

  // Learns the five groups of device from every other capture, which the shared models did not.
  Path train(const Words& flags) {
    std::map<std::string, std::string> group_of;
    std::map<std::string, std::string> class_of;
    for (const Words& record : records_of(shared_path("data/iot/groups.csv")))
      group_of[record[0]] = record[1];
    for (const Words& record : records_of(shared_path("models/classes.csv")))
      class_of[record[1]] = record[0];

    const std::vector<Path> captures = captures_below(shared_path("data/iot"));
    for (size_t i = 0; i < captures.size(); i += 2) {
      const Path folder =
          scratch_ / "data" / class_of.at(group_of.at(captures[i].parent_path().filename()));
      create_directories(folder);
      create_symlink(captures[i], folder / captures[i].filename());
    }
    offramp({"train", scratch_ / "data", "-o", scratch_ / "trained.onnx"}, flags);
    return scratch_ / "trained.onnx";
  }

  Switch& start(const Path& model, const Words& flags = {}) {
    offramp({"compile", model, "-o", bundle_}, flags);
    switch_.emplace(bundle_ / "classifier.p4", read_model(model).labels.size() + 1);
    switch_->load(bundle_ / "commands.txt");
    return *switch_;
  }

  void expect_update_keeps_the_program(const Path& model, const Words& retraining) {
    const std::vector<Frame> frames = iot_frames();
    ASSERT_EQ(frames.size(), 134'796);
    Switch& bmv2 = start(model);
    expect_ports(bmv2, read_model(model), frames);

    const Path retrained = train(retraining);
    const Path update = scratch_ / "update";
    offramp({"compile", retrained, "-o", update}, {"--like", bundle_});
    ASSERT_TRUE(read_file(update / "classifier.p4") == read_file(bundle_ / "classifier.p4"));
    ASSERT_FALSE(read_file(update / "commands.txt") == read_file(bundle_ / "commands.txt"));
    bmv2.load(update / "commands.txt");
    expect_ports(bmv2, read_model(retrained), frames);
  }

  Path bundle_ = scratch_ / "bundle";
  std::optional<Switch> switch_;
};

TEST_F(Replay, ATreeOnAllIotTrafficBeforeAndAfterAnUpdate) {
  expect_update_keeps_the_program(shared_model("dt_d11"), {"--depth", "11"});
}

TEST_F(Replay, AForestOnAllIotTrafficBeforeAndAfterAnUpdate) {
  expect_update_keeps_the_program(shared_model("rf_10xd8"),
                                  {"--model", "forest", "--trees", "10", "--depth", "8"});
}

// Gaps in time are left out, since a replay does not keep them.
TEST_F(Replay, ATreeOnFlowFeatures) {
  const Path model =
      train({"--fields", "ip.proto,flow.packets,flow.len_min,flow.len_max,flow.len_sum"});
  std::vector<Frame> frames;
  const std::vector<Path> captures = captures_below(shared_path("data/iot"));
  for (size_t i = 0; i < captures.size(); i += 64) {
    for (Frame& frame : frames_of(ByteSource(captures[i]))) frames.push_back(std::move(frame));
  }
  expect_ports(start(model), read_model(model), frames);
}

TEST_F(Replay, ATreeOnAFeatureHeader) {
  const Path table = shared_path("data/tables/cicids2017.csv");
  const Path model = scratch_ / "table.onnx";
  offramp({"train", table, "-o", model}, {"--label", "Labelb", "--depth", "8"});
  Switch& bmv2 = start(model);
  const Source source = parse_pipeline_json(read_file(bundle_ / "pipeline.json")).pipeline.source;

  std::vector<Frame> frames;
  std::vector<RealRow> rows;
  for (const Words& record : records_of(table)) {
    Frame& frame = frames.emplace_back(ethernet(0x88b5));
    RealRow& row = rows.emplace_back();
    for (size_t i = 0; i + 1 < record.size(); ++i) {
      row.push_back(std::stod(record[i]));
      frame += big_endian(key_of(source, row.back()), source == Source::kFloat64 ? 8 : 4);
    }
  }
  expect_ports(bmv2, read_model(model), frames, rows);
}

struct Case {
  std::string name;
  std::string model;  // A shared one, or a kind to train on a few narrow fields.
  Words flags;
};

std::ostream& operator<<(std::ostream& out, const Case& test) { return out << test.name; }

class ReplaySample : public Replay, public testing::WithParamInterface<Case> {};

TEST_P(ReplaySample, LeavesByTheModelsPorts) {
  const auto& [name, kind, flags] = GetParam();
  const Path model = exists(shared_model(kind))
                         ? shared_model(kind)
                         : train({"--model", kind, "--fields", "ip.proto,ip.flags,ipv6.opt"});
  expect_ports(start(model, flags), read_model(model), sample_frames());
}

const Case kCases[] = {
    {"RangeMatches", "dt_d11", {"--match", "range"}},
    {"TernaryMatches", "dt_d11", {"--match", "ternary"}},
    {"LpmMatches", "dt_d11", {"--match", "lpm"}},
    {"ExactMatches", "tree", {"--match", "exact"}},
    {"TreePerFeature", "dt_d11_devices", {"--mapping", "per-feature"}},
    {"SvmPerHyperplane", "svm", {"--mapping", "per-class"}},
    {"SvmPerFeature", "svc_linear_ovo", {"--mapping", "per-feature"}},
    {"BayesPerClassAndFeature", "bayes", {"--mapping", "per-class-feature"}},
    {"BayesPerClass", "bayes", {"--mapping", "per-class"}},
    {"KmeansPerClassAndFeature", "kmeans", {"--mapping", "per-class-feature"}},
    {"KmeansPerCluster", "kmeans", {"--mapping", "per-class"}},
    {"KmeansPerFeature", "kmeans_5", {"--mapping", "per-feature"}},
    {"BoostedTrees", "xgb_multi", {}},
    {"TwoPasses", "rf_10xd8", {"--passes", "2"}},
};

INSTANTIATE_TEST_SUITE_P(Each, ReplaySample, testing::ValuesIn(kCases),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace offramp
