#include <set>
#include <sstream>

#include "model/evaluate.h"
#include "scan/corpus/train.h"
#include "scan/ir/compile.h"
#include "scan_fixture.h"

namespace offramp {
namespace {

using Training = ScanTest;

TEST_F(Training, TheEmbeddingIsThatOfLlvmsOwnTool) {
  const Project compiled = compile({{project.write("a.c", kWholeCrc)}}).project;
  const Outcome theirs = run_program(
      {IR2VEC, "embeddings", "--level=func", "--ir2vec-kind=symbolic",
       fmt::format("--ir2vec-vocab-path={}", build_path("data/scan/model/vocabulary.json")),
       compiled.units()[0].bitcode});
  ASSERT_EQ(theirs.status, 0) << theirs.err;
  std::istringstream numbers(theirs.out.substr(theirs.out.find('[') + 1));
  const CallGraph graph(compiled);
  for (const double ours :
       embed(graph[0].facts->entities, read_scan_model(build_path("data/scan/model")).vocabulary)) {
    double value = 0;
    ASSERT_TRUE(numbers >> value);
    EXPECT_NEAR(ours, value, 0.006);
  }
}

TEST_F(Training, CalleesAreFoldedInThroughRecursion) {
  project.write(
      "a.c",
      "int b(int); int leaf(int x) { return x * x; } int a(int x) { return b(x) + leaf(x); }");
  project.write("b.c",
                "int a(int); int b(int x) { return a(x - 1); } int top(int x) { return a(x); }");
  const CallGraph graph(compile({{project.path()}}).project);
  const Matrix vocabulary = read_scan_model(build_path("data/scan/model")).vocabulary;
  ASSERT_EQ(graph.size(), 4);
  double sum = 0;
  FunctionId top = 0;
  for (FunctionId id = 0; id < graph.size(); ++id) {
    sum += embed(graph[id].facts->entities, vocabulary)[0];
    if (graph[id].facts->name == "top") top = id;
  }
  EXPECT_NEAR(embed_with_callees(graph, vocabulary)[top][0], sum, 1e-9);
}

TEST(Network, LearnsWhatNoLineSeparates) {
  Examples examples{{"same", "different"}};
  for (const int x : {0, 1}) {
    for (const int y : {0, 1})
      examples.add(std::vector<double>{1000.0 + 50 * x, -0.01 * y}, x == y ? "same" : "different");
  }
  const Model network = train_network(examples, classifier_plan(300));
  for (size_t i = 0; i < 4; ++i) {
    EXPECT_EQ(predict(network, std::vector<double>{examples.rows[2 * i], examples.rows[2 * i + 1]}),
              examples.classes[i]);
  }
}

TEST_F(Training, ExpandsAFunction306WaysAndDropsDuplicates) {
  project.write("code/a.c", kWholeCrc);
  const Path manifest = project.write(
      "list.json",
      R"({"packages": [{"name": "own", "folder": "code", "files": {"a.c": {"crc": ["f"]}}}]})");
  std::vector<std::string> command = {"corpus",     "build", "--manifest", manifest,
                                      "--variants", "306",   "--json"};
  EXPECT_EQ(Json::parse(run_offramp(command).out)["variants"], 306);
  command.emplace_back("--drop-duplicates");
  EXPECT_THAT(Json::parse(run_offramp(command).out)["variants"].get<int>(),
              testing::AllOf(testing::Gt(20), testing::Lt(306)));
}

TEST_F(Training, APackageMayBeHeadersAlone) {
  project.write("code/a.h", kWholeCrc);
  const Path manifest = project.write(
      "list.json",
      R"({"packages": [{"name": "own", "folder": "code", "files": {"a.h": {"crc": ["f"]}}}]})");
  const Outcome outcome = run_offramp({"corpus", "build", "--manifest", manifest, "--json"});
  EXPECT_EQ(Json::parse(outcome.out)["variants"], 1) << outcome.err;
}

std::string filter_named(const std::string& name, int taps) {
  std::string sum = "0";
  for (int i = 0; i < taps; ++i) sum += fmt::format(" + in[i + {0}] * weights[{0}]", i);
  return fmt::format(
      "void {}(float* out, float* in, float* weights, int n) {{ for (int i = 0; i < n; i++) out[i] "
      "= {}; }}\n",
      name, sum);
}

TEST_F(Training, AUserAddsAClass) {
  Json entry = {{"name", "own"}, {"folder", "code"}};
  std::string code = read_file(source_path("tests/scan/disguised/searches.c"));
  for (const int taps : {2, 3, 5, 6, 8}) {
    code += filter_named(fmt::format("filter{}", taps), taps);
    entry["files"]["a.c"]["fir"].push_back(fmt::format("filter{}", taps));
  }
  project.write("code/a.c", code);
  const Path manifest =
      project.write("list.json", Json({{"packages", Json::array({entry})}}).dump());
  const Outcome trained =
      run_offramp({"corpus", "train", "--manifest", manifest, "-o", project / "model"});
  ASSERT_EQ(trained.status, 0) << trained.err;
  const Path unseen = project.write("b.c", filter_named("g", 4));
  EXPECT_EQ(classes_in(scan_json({unseen, "--model", project / "model"})), (Classes{{"g", "fir"}}));
  EXPECT_EQ(classes_in(scan_json({unseen})), Classes());
}

TEST_F(Training, RefusesToCrossValidateASmallCorpus) {
  project.write("code/a.c", kWholeCrc);
  const Path manifest = project.write(
      "list.json",
      R"({"packages": [{"name": "own", "folder": "code", "files": {"a.c": {"crc": ["f"]}}}]})");
  const Outcome outcome =
      run_offramp({"corpus", "evaluate", "--cross-validate", "--manifest", manifest});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("too small to cross-validate"));
}

TEST(Manifest, HoldsOutEveryClass) {
  std::set<std::string> classes;
  for (const Package& package :
       read_manifests(std::array{source_path("data/scan/manifest.json")})) {
    for (const auto& [file, labels] : package.labels) {
      for (const auto& [function, label] : labels) {
        if (package.held_out && label != kUnsure) classes.insert(label);
      }
    }
  }
  EXPECT_EQ(classes.size(), 16);
}

TEST(Manifest, IsLargeEnoughAndHoldsNoNetworkFunction) {
  const std::vector<Package> packages =
      read_manifests(std::array{source_path("data/scan/manifest.json")});
  std::set<std::string> classes;
  size_t functions = 0;
  for (const Package& package : packages) {
    EXPECT_THAT(package.name, Not(testing::AnyOf("dpdk", "openvswitch", "haproxy", "ndpi", "fastd",
                                                 "osmo-ggsn", "tayga", "strongswan", "openvpn",
                                                 "tinc", "passt", "xdp-tools", "libsrtp2")));
    for (const auto& [file, labels] : package.labels) {
      for (const auto& [function, label] : labels) {
        if (label != kUnsure) classes.insert(label), ++functions;
      }
    }
  }
  EXPECT_GE(packages.size(), 30);
  EXPECT_GE(functions, 1500);
  EXPECT_EQ(classes.size(), 16);
}

}  // namespace
}  // namespace offramp
