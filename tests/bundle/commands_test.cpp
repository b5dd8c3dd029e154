#include "bundle/bundles.h"

namespace offramp {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST_F(Bundles, EveryTargetAndMatchKindVerifiesAndIsTheSameEachTime) {
  const Path model = write_model("m.onnx", 64, 3);
  for (const std::string target : {"bmv2", "psa", "tofino", "tofino2", "sume", "xdp"}) {
    for (const std::string match : {"ternary", "lpm"}) {
      compiled(model, "a", {"--target", target, "--match", match});
      compiled(model, "b", {"--target", target, "--match", match});
      EXPECT_EQ(verify("a").status, 0) << target;
      EXPECT_EQ(run_program({"diff", "-r", scratch_ / "a", scratch_ / "b"}).status, 0);
    }
  }
  EXPECT_FALSE(exists(scratch_ / "a/classifier.p4"));  // Nothing is left of an earlier target.
}

// Bundles that users keep must open for ever. Never regenerate this one.
TEST_F(Bundles, OfFormat1StillVerifyClassifyAndTakeUpdates) {
  run_program({"tar", "-xzf", source_path("tests/bundle/format-1.tar.gz"), "-C", scratch_.path()});
  const Path bundle = scratch_ / "format-1";
  EXPECT_EQ(verify("format-1").status, 0);
  const Path rows =
      scratch_.write("rows.csv", "ip.ttl,tcp.dstport\n64,443\n32,443\n64,22\n128,80\n");
  EXPECT_EQ(run_offramp({"classify", bundle, rows}).out, "web\nother\nother\nweb\n");

  compiled(write_model("new.onnx", 99, 2), "new", {"--like", bundle});
  EXPECT_EQ(verify("new").status, 0);
}

TEST_F(Bundles, LikeKeepsTheProgramOrSaysWhyNot) {
  compiled(write_model("old.onnx", 64, 3), "old", {"--match", "ternary"});
  compiled(write_model("new.onnx", 99, 2), "new", {"--like", scratch_ / "old"});
  EXPECT_EQ(read_file(scratch_ / "new/classifier.p4"), read_file(scratch_ / "old/classifier.p4"));
  EXPECT_NE(read_file(scratch_ / "new/commands.txt"), read_file(scratch_ / "old/commands.txt"));
  EXPECT_EQ(verify("new").status, 0);

  const Outcome larger =
      compile(write_model("big.onnx", 99, 4), "big", {"--like", scratch_ / "old"});
  EXPECT_EQ(larger.status, 1);
  EXPECT_THAT(larger.err, HasSubstr("no table left for tree 3"));
  EXPECT_FALSE(exists(scratch_ / "big"));
}

TEST_F(Bundles, VerifyShowsAnInputForAChangeToAnyFile) {
  const Path model = write_model("m.onnx", 64);
  const auto after = [&](const std::string& file, std::string_view from, std::string_view to) {
    compiled(model, "b");
    edit("b/" + file, from, to);
    const Outcome outcome = verify("b");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr(file));
    return outcome.out;
  };
  EXPECT_THAT(after("commands.txt", "0x41->0xff ", "0x42->0xff "), ContainsRegex("ip.ttl +65\n"));
  EXPECT_THAT(after("runtime.json", "[65, 65535]", "[65, 65534]"),
              ContainsRegex("tcp.dstport +65535\n"));
  EXPECT_THAT(after("pipeline.json", "0x41->0xff ", "0x40->0xff "), ContainsRegex("ip.ttl +64\n"));
  EXPECT_THAT(after("commands.txt", "0x0 0x1 => 0x2", "0x0 0x1 => 0x7"),
              HasSubstr("not sent to its port"));
  EXPECT_THAT(after("commands.txt", "0x41->0xff ", "0x41->0x1ff "),
              HasSubstr("line 1: `0x1ff` is not a number of 8 bits"));
  EXPECT_THAT(after("classifier.p4", "| code_0", "& code_0"), HasSubstr("has changed"));
  EXPECT_THAT(after("entries.txtpb", "priority: 1", "priority: 9"), HasSubstr("has changed"));

  compiled(model, "b");
  write_model("b/model.onnx", 65);
  EXPECT_THAT(verify("b").out, HasSubstr("The model answers low; the tables answer high."));
}

TEST_F(Bundles, AnOutputNeverDestroysUsersFiles) {
  const Path model = write_model("m.onnx", 64);
  scratch_.write("thesis/draft.txt", "mine");
  EXPECT_EQ(compile(model, "thesis").status, 2);
  EXPECT_EQ(compile(model, "thesis/draft.txt").status, 2);
  EXPECT_EQ(read_file(scratch_ / "thesis/draft.txt"), "mine");

  compiled(model, "b");
  scratch_.write("b/policy.txt", "mine");
  compiled(scratch_ / "b/model.onnx", "b", {"--like", scratch_ / "b"});
  EXPECT_EQ(read_file(scratch_ / "b/policy.txt"), "mine");
}

TEST_F(Bundles, ClassNamesStayText) {
  const Path model = write_model("m.onnx", 64, 2, {"*/ drop(); \"é\"\n", "</script><script>x"});
  compiled(model, "b", {"--report", scratch_ / "page.html"});
  EXPECT_EQ(verify("b").status, 0);
  EXPECT_THAT(read_file(scratch_ / "b/classifier.p4"),
              AllOf(HasSubstr("score_drop;"), Not(HasSubstr("*/"))));
  EXPECT_THAT(read_file(scratch_ / "page.html"), Not(HasSubstr("<script>x")));
}

TEST_F(Bundles, TheReportRunsATypedPacket) {
  SKIP_WITHOUT("chromium");
  compiled(write_model("m.onnx", 64, 3), "b",
           {"--target", "tofino", "--report", scratch_ / "page.html"});
  const auto shown = [&](const std::string& packet) {
    return run_program({"chromium", "--headless", "--no-sandbox", "--disable-background-networking",
                        "--user-data-dir=" + (scratch_ / "profile").string(), "--dump-dom",
                        "file://" + (scratch_ / "page.html#").string() + packet})
        .out;
  };
  EXPECT_THAT(shown("ip.ttl=65&tcp.dstport=0x50"),
              AllOf(HasSubstr(">Class: high<"), HasSubstr("<td>tree_2</td>")));
  EXPECT_THAT(shown("ip.ttl=64&tcp.dstport=0x50"), HasSubstr(">Class: low<"));
}

TEST_F(Bundles, IsNotAdvisedToTakePassesThatTheTargetLacks) {
  scratch_.write("small.json", read_file(source_path("data/devices/tofino.json")));
  edit("small.json", "\"stages\": 12", "\"stages\": 7");
  edit("small.json", R"("target": "tofino")", R"("target": "psa")");
  const Outcome outcome =
      compile(write_model("m.onnx", 64, 12), "b", {"--device", scratch_ / "small.json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("of its trees fit"), Not(HasSubstr("--passes"))));
}

TEST_F(Bundles, AModelThatDoesNotFitIsToldWhatWould) {
  const Path model = write_model("m.onnx", 64, 12);
  scratch_.write("small.json", read_file(source_path("data/devices/tofino.json")));
  edit("small.json", "\"stages\": 12", "\"stages\": 7");
  const Outcome outcome = compile(model, "b", {"--device", scratch_ / "small.json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(ContainsRegex("stages: it needs [0-9]+ and has 7"),
                                 HasSubstr("--passes 2"), HasSubstr("of its trees fit")));
  EXPECT_FALSE(exists(scratch_ / "b"));
  EXPECT_EQ(compiled(model, "b", {"--device", scratch_ / "small.json", "--passes", "2"})["passes"],
            2);
  EXPECT_EQ(verify("b").status, 0);

  edit("small.json", "\"stages\"", "\"stagse\"");
  EXPECT_THAT(compile(model, "c", {"--device", scratch_ / "small.json"}).err,
              HasSubstr("did you mean stages?"));
}

TEST(CommandLine, MistakesGetASuggestion) {
  const auto error_of = [](const Words& words) {
    const Outcome outcome = run_offramp(words);
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  EXPECT_THAT(error_of({"complie"}), HasSubstr("did you mean compile?"));
  EXPECT_THAT(error_of({"compile", "m", "-o", "b", "--traget", "xdp"}),
              HasSubstr("did you mean --target?"));
  EXPECT_THAT(error_of({"compile", "m", "-o", "b", "--target", "tofnio"}),
              HasSubstr("did you mean tofino?"));
  EXPECT_THAT(error_of({"compile", "m", "-o", "b", "--reserve", "25"}), HasSubstr("as in 25%"));
}

TEST(CommandLine, TheManualAndCompletionKnowEachFlag) {
  EXPECT_THAT(run_offramp({"manual"}).out,
              AllOf(HasSubstr(".SS train"), HasSubstr("\\-\\-max\\-entries")));
  const std::string script =
      R"(source <("$0" completion bash); COMP_WORDS=("$0" "$@"); COMP_CWORD=$#
                                _offramp "$0"; echo "${COMPREPLY[@]}")";
  EXPECT_EQ(run_program({"bash", "-c", script, build_path("offramp"), "ver"}).out, "verify\n");
  EXPECT_EQ(
      run_program({"bash", "-c", script, build_path("offramp"), "compile", "--target", "tof"}).out,
      "tofino tofino2\n");
}

}  // namespace
}  // namespace offramp
