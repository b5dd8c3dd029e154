// Programs that no software switch here can run are at least put through their compiler.

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "harness/harness.h"

namespace offramp {
namespace {

using Words = std::vector<std::string>;

// `command`, then the words of `flags`. It must succeed.
std::string output_of(Words command, const std::string& flags = "") {
  std::istringstream words(flags);
  for (std::string word; words >> word;) command.push_back(word);
  const Outcome outcome = run_program(command);
  if (outcome.status != 0) throw Error("{}: {}{}", command[0], outcome.out, outcome.err);
  return outcome.out;
}

struct Case {
  std::string name;
  std::string model;  // A shared one, or flags for `train`.
  std::string flags;
};

class Compiled : public testing::TestWithParam<Case> {
 protected:
  // Writes the bundle, and returns the summary.
  nlohmann::json compile(const std::string& model, const std::string& flags) const {
    Path file = shared_path("models") / model;
    if (model.starts_with("--")) {
      file = scratch_ / "model.onnx";
      output_of({build_path("demo-captures"), scratch_ / "captures"});
      output_of({build_path("offramp"), "train", scratch_ / "captures", "-o", file}, model);
    }
    return nlohmann::json::parse(
        output_of({build_path("offramp"), "compile", file, "-o", bundle_, "--json"}, flags));
  }

  Scratch scratch_;
  Path bundle_ = scratch_ / "bundle";
};

std::string name_of(const testing::TestParamInfo<Case>& test) { return test.param.name; }

TEST_F(Compiled, TheRouterExampleIncludesTheClassifier) {
  SKIP_WITHOUT("p4c-bm2-ss");
  compile("--fields frame.len,ip.proto,tcp.dstport,udp.dstport", "");
  output_of({"p4c-bm2-ss", "-I", bundle_, source_path("examples/router/router.p4"), "-o",
             scratch_ / "router.json"});
  EXPECT_THAT(read_file(scratch_ / "router.json"), testing::HasSubstr("\"classifier.tree_0\""));
}

using Psa = Compiled;

TEST_P(Psa, IsAccepted) {
  SKIP_WITHOUT("p4c-bm2-psa");
  compile(GetParam().model, "--target psa " + GetParam().flags);
  output_of({"p4c-bm2-psa", bundle_ / "classifier.p4", "-o", scratch_ / "psa.json"});
  EXPECT_THAT(read_file(scratch_ / "psa.json"), testing::HasSubstr("\"classifier.start\""));
}

const Case kPsaCases[] = {
    {"Forest", "--model forest --trees 3 --fields net.len,ip.proto,tcp.dstport,udp.dstport", ""},
    {"Bayes", "--model bayes --fields net.len,ip.ttl", "--min-confidence 0.9"},
    {"SvmPerClass", "--model svm --fields ip.proto,ip.ttl", "--mapping per-class"},
};

INSTANTIATE_TEST_SUITE_P(Each, Psa, testing::ValuesIn(kPsaCases), name_of);

// The stages that the compiler's assembly names, as in "stage 4 ingress:".
int stages_in(const Path& assembly) {
  int stages = 0;
  for (const std::string& line : lines_of(read_file(assembly))) {
    if (line.starts_with("stage ")) stages = std::max(stages, std::stoi(line.substr(6)) + 1);
  }
  return stages;
}

using Tofino = Compiled;

TEST_P(Tofino, IsPlacedInAsManyStagesAsOfframpSays) {
  SKIP_WITHOUT("p4c-barefoot");
  const auto& [name, model, flags] = GetParam();
  if (!model.starts_with("--")) SKIP_WITHOUT_SHARED();
  const nlohmann::json summary = compile(model, flags);
  output_of({"p4c-barefoot", bundle_ / "classifier.p4", "-o", scratch_ / "out", "--bf-rt-schema",
             scratch_ / "schema.json"},
            summary["target"] == "tofino" ? "--target tofino --arch tna -D__TARGET_TOFINO__=1"
                                          : "--target tofino2 --arch t2na -D__TARGET_TOFINO__=2");
  const int stages = stages_in(scratch_ / "out/pipe/classifier.bfa");
  fmt::print("offramp counts {} stages, and p4c {}\n", summary["stages"].get<int>(), stages);
  EXPECT_NEAR(summary["stages"].get<int>(), stages, 1);

  // Each entry must name a table, an action and keys that the driver will know.
  const std::string schema = read_file(scratch_ / "schema.json");
  std::set<std::string> names;
  for (const auto& entry : nlohmann::json::parse(read_file(bundle_ / "bfrt.json"))) {
    names.insert({entry["table_name"].get<std::string>(), entry["action"].get<std::string>()});
    for (const auto& [key, value] : entry["key"].items()) names.insert(key);
  }
  for (const std::string& used : names)
    EXPECT_TRUE(schema.find('"' + used + '"') != std::string::npos) << used;
}

const Case kTofinoCases[] = {
    {"DeepTree", "dt_d11/model.onnx", "--target tofino"},
    {"DeepForest", "rf_10xd8/model.onnx", "--target tofino2"},
    {"TreeOfManyClasses", "dt_d11_devices/model.onnx", "--target tofino2"},
    {"TreeAtIngress", "--fields net.len,ip.proto,tcp.dstport,udp.dstport", "--target tofino"},
    {"TreeOnRanges", "--depth 6 --fields net.len,ip.ttl", "--target tofino --match range"},
    {"TreeOnPrefixes", "--depth 8 --fields net.len,ip.ttl", "--target tofino2 --match lpm"},
    {"TreeWithoutUpdates", "--fields frame.len,eth.type", "--target tofino --no-updates"},
    {"Forest", "--model forest --trees 4 --depth 5 --fields net.len,ip.ttl", "--target tofino"},
    {"ForestOnTofino2", "--model forest --depth 5 --fields frame.len,eth.type", "--target tofino2"},
    {"UnsureForest", "--model forest --trees 3 --fields net.len,ip.ttl",
     "--target tofino --min-confidence 0.7"},
    {"ForestInTwoPasses", "--model forest --trees 10 --depth 3 --fields net.len",
     "--target tofino --passes 2"},
    {"BoostedInTwoPasses", "--model boost --trees 8 --depth 2 --fields net.len,ip.ttl",
     "--target tofino --passes 2"},
    {"Boosted", "--model boost --trees 3 --depth 3 --fields net.len,ip.ttl", "--target tofino"},
    {"BoostedOnTofino2", "--model boost --trees 6 --depth 3 --fields frame.len",
     "--target tofino2"},
    {"Svm", "--model svm --fields ip.proto,ip.ttl", "--target tofino"},
    {"SvmOnTofino2", "--model svm --fields ip.proto,ip.ttl,ip.flags", "--target tofino2"},
    {"Bayes", "--model bayes --fields ip.flags,eth.dst.ig", "--target tofino"},
    {"BayesPerClass", "--model bayes --fields ip.ttl", "--target tofino2 --mapping per-class"},
    {"Kmeans", "--model kmeans --clusters 3 --fields net.len,ip.ttl", "--target tofino"},
    {"KmeansPerClassAndFeature", "--model kmeans --clusters 2 --fields ip.ttl,ip.proto",
     "--target tofino2 --mapping per-class-feature"},
    {"KmeansOfThree", "--model kmeans --clusters 3 --fields frame.len,eth.type",
     "--target tofino2"},
};

INSTANTIATE_TEST_SUITE_P(Each, Tofino, testing::ValuesIn(kTofinoCases), name_of);

}  // namespace
}  // namespace offramp
