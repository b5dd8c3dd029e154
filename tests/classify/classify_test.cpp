#include <nlohmann/json.hpp>

#include "classify/samples.h"

namespace offramp {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Classify : public Samples {
 protected:
  static Outcome classify(std::vector<std::string> arguments, const Path& input = "/dev/null") {
    arguments.insert(arguments.begin(), "classify");
    return run_offramp(arguments, input);
  }

  static void expect_refusal(const std::vector<std::string>& arguments, const std::string& cause) {
    const Outcome outcome = classify(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }

  std::string compile(std::vector<std::string> flags = {}) {
    const std::string bundle = scratch / "bundle";
    flags.insert(flags.begin(), {"compile", tree, "-o", bundle});
    const Outcome outcome = run_offramp(flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return bundle;
  }
};

constexpr std::string_view kFour = "dns\nchat\nvideo\nchat\n";

TEST_F(Classify, PrintsAClassForEachPacketOrRow) {
  const std::string table = scratch.write("t.csv", "udp.dstport,frame.len\n54,900\n,60\n");
  for (const std::string& model : {tree, compile()}) {
    EXPECT_EQ(classify({model, capture, table}).out, std::string(kFour) + "video\ndns\n");
    EXPECT_EQ(classify({model, "-"}, capture).out, kFour);
  }
}

TEST_F(Classify, KeepsTheOrderOfManyBatches) {
  std::string table = "frame.len,udp.dstport\n";
  std::string expected;
  for (size_t i = 0; i < 100'000; ++i) {
    const size_t port = i * i % 107;
    table += fmt::format("200,{}\n", port);
    expected += port <= 53 ? "dns\n" : "video\n";
  }
  EXPECT_TRUE(classify({tree, scratch.write("long.csv", table)}).out == expected);
}

TEST_F(Classify, PrintsNothingIfALaterInputIsBad) {
  expect_refusal({tree, capture, scratch / "absent.pcap"}, "absent.pcap");
  expect_refusal({tree, capture, scratch.write("other.csv", "a,b\n1,2\n")}, "frame.len");
}

TEST_F(Classify, RefusesAnEndlessModelWithinAGigabyte) {
  const Outcome outcome = run_program({"sh", "-c", R"(ulimit -v 1000000 && exec "$@")", "sh",
                                       build_path("offramp"), "classify", "/dev/zero", capture});
  EXPECT_THAT(outcome.err, HasSubstr("/dev/zero: is larger than the limit of 512 MB"));
}

TEST_F(Classify, NamesTheRowThatCannotBeClassified) {
  const std::string table =
      scratch.write("t.csv", "frame.len,udp.dstport\n60,1\n60,70000\n60,NaN\n");
  expect_refusal({line, table}, "t.csv: row 3: udp.dstport is missing");
  expect_refusal({compile(), table}, "t.csv: row 2: udp.dstport is 70000");
}

TEST_F(Classify, ExplainsEachAnswer) {
  for (const std::string& model : {tree, compile()}) {
    EXPECT_THAT(
        lines_of(classify({model, capture, "--explain"}).out),
        ElementsAre("dns\tudp.dstport <= 53", "chat\tudp.dstport >= 54 and frame.len <= 100",
                    "video\tudp.dstport >= 54 and frame.len >= 101",
                    "chat\tudp.dstport >= 54 and frame.len <= 100"));
  }
  EXPECT_EQ(lines_of(classify({line, capture, "--explain"}).out).at(3),
            "game\tgame leads chat by 1000, most from udp.dstport = 6000 (+6000)");
}

TEST_F(Classify, SplitsACaptureByClass) {
  EXPECT_EQ(classify({tree, capture, "--split", scratch / "out"}).out, kFour);
  EXPECT_EQ(read_file(scratch / "out/dns.pcap"), capture_of({frames[0]}));
  EXPECT_EQ(read_file(scratch / "out/chat.pcap"), capture_of({frames[1], frames[3]}));
  expect_refusal({tree, capture, "--split", scratch / "out"}, "not an empty folder");

  const std::string table = scratch.write("t.csv", "frame.len,udp.dstport\n60,1\n");
  expect_refusal({tree, capture, table, "--split", scratch / "none"}, "is a table");
  EXPECT_FALSE(exists(scratch / "none"));
}

TEST_F(Classify, KeepsOddLabelsOnTheirLineAndInTheirFolder) {
  const std::string odd = scratch.write("odd.onnx", to_onnx(small_tree({"../x", "a\nb", "a/b"})));
  EXPECT_EQ(classify({odd, capture, "--split", scratch / "out"}).out,
            "../x\na\\x0ab\na/b\na\\x0ab\n");
  for (const char* name : {"___x.pcap", "a_b.pcap", "a_b.2.pcap"}) {
    EXPECT_TRUE(exists(scratch / "out" / name)) << name;
  }
}

TEST_F(Classify, AsksTheFallbackWhereUnsure) {
  EXPECT_EQ(classify({tree, capture, "--min-confidence", "0.9"}).out,
            "dns\nunsure\nvideo\nunsure\n");
  for (const std::string& model : {tree, compile({"--min-confidence", "0.9"})}) {
    const Outcome outcome = classify({model, capture, "--fallback", line});
    EXPECT_EQ(outcome.out, "dns\nchat\nvideo\ngame\n");
    EXPECT_THAT(outcome.err, HasSubstr("2 of 4 rows (50.0%)"));
  }
  EXPECT_EQ(classify({tree, capture, "--fallback", line, "--host-classes", "dns, video"}).out,
            "chat\nchat\nchat\nchat\n");
  expect_refusal({tree, capture, "--fallback", line, "--host-classes", "vidoe"}, "video");
  expect_refusal({compile(), capture, "--fallback", line}, "nothing would go");
}

TEST_F(Classify, WeighsTheHostShareAgainstAccuracy) {
  scratch.write("set/dns/a.pcap", capture_of({frames[0]}));
  scratch.write("set/video/a.pcap", capture_of({frames[2]}));
  scratch.write("set/game/a.pcap", capture_of({frames[3], frames[3]}));
  const std::string table = scratch.write(
      "t.csv",
      "frame.len,udp.dstport,app\n70,53,dns\n101,4000,video\n60,6000,game\n60,6000,game\n");

  for (const Outcome& outcome :
       {classify({tree, scratch / "set", "--fallback", line, "--json"}),
        classify({tree, table, "--fallback", line, "--json", "--label", "app"})}) {
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const auto json = nlohmann::json::parse(outcome.out);
    EXPECT_EQ(json["classes"]["game"], 2);
    EXPECT_EQ(json["host_share"], 0.5);
    EXPECT_EQ(json["accuracy"], 1);
    EXPECT_EQ(json["first_accuracy"], 0.5);
    EXPECT_EQ(json["fallback_accuracy"], 0.5);
    EXPECT_EQ(json["by_confidence"].back(),
              nlohmann::json({{"min_confidence", 0.99}, {"host_share", 0.75}, {"accuracy", 0.75}}));
  }
}

}  // namespace
}  // namespace offramp
