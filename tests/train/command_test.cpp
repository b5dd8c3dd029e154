#include <sched.h>

#include <nlohmann/json.hpp>

#include "dataset/captures.h"
#include "harness/harness.h"

namespace offramp {
namespace {

using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

class Train : public testing::Test {
 protected:
  Outcome train(Words words, const Path& input = "/dev/null") const {
    words.insert(words.begin(), {"train", "-o", model});
    return run_offramp(words, input);
  }

  nlohmann::json summary(Words words) const {
    words.emplace_back("--json");
    const Outcome outcome = train(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  // Three captures of each class, told apart by port.
  Path write_captures(const Words& classes) const {
    for (size_t i = 0; i < 3 * classes.size(); ++i) {
      const auto port = static_cast<uint16_t>(1000 * (1 + i / 3) + i);
      scratch.write(Path("captures") / classes[i / 3] / fmt::format("{}.pcap", i),
                    capture_of({{port, 100}, {port, 200}, {port, 300}}));
    }
    return scratch / "captures";
  }

  Scratch scratch;
  Path model = scratch / "model.onnx";
};

TEST_F(Train, ScoresOnFilesKeptBackThenLearnsFromAll) {
  const Path captures = write_captures({"cam", "plug"});
  const Path odd = scratch.write("captures/cam/1.pcap", capture_of({{9000, 100}}));
  EXPECT_EQ(summary({captures})["confusion"], nlohmann::json::parse("[[0, 1], [0, 3]]"));
  EXPECT_EQ(run_offramp({"classify", model, odd}).out, "cam\n");
}

TEST_F(Train, GivesTheSameBytesOnAnyNumberOfCores) {
  const Path captures = write_captures({"a", "b", "c"});
  for (const char* kind : {"tree", "forest", "boost", "svm", "bayes", "kmeans"}) {
    ASSERT_EQ(train({captures, "--model", kind}).status, 0) << kind;
    const Path again = scratch / "again.onnx";
    run_program({"taskset", "-c", std::to_string(sched_getcpu()), build_path("offramp"), "train",
                 captures, "--model", kind, "-o", again});
    EXPECT_EQ(read_file(again), read_file(model)) << kind;
  }
}

TEST_F(Train, ReadsATableFromStdin) {
  const Path table = scratch.write("t.csv", "1,tcp,a\n2,udp,b\n1,tcp,a\n1,udp,b\n");
  ASSERT_EQ(train({"-", "--label", "3"}, table).status, 0);
  EXPECT_EQ(run_offramp({"classify", model, table}).out, "a\nb\na\nb\n");
}

TEST_F(Train, DoubtfulValuesGetANotice) {
  const Path table = scratch.write("t.csv", "ip.flags,p,label\n64,tcp,a\n0,udp,b\n0,tcp,a\n");
  EXPECT_THAT(train({table}).err, HasSubstr("ip.flags holds 64"));
  const Path other = scratch.write("other.csv", "ip.flags,p\n0,tcp\n0,TCP\n");
  EXPECT_THAT(run_offramp({"classify", model, other}).err, HasSubstr("line 3, column p: \"TCP\""));
  const Path dashes = scratch.write("dashes.csv", "ip.flags,p\n-,\n0,tcp\n");
  EXPECT_THAT(run_offramp({"classify", model, dashes}).err, HasSubstr("if it gives units"));

  const std::string notices = train({scratch.write("u.csv",
                                                   "gap,host,port,label\n5 ms,10.0.0.1,eth0,a\n1.5 "
                                                   "ms,10.0.0.2,eth1,b\n5 ms,10.0.0.1,eth0,a\n")})
                                  .err;
  EXPECT_THAT(lines_of(notices), testing::ElementsAre(HasSubstr("gap holds texts such as \"5 ms")));
}

TEST_F(Train, BadInputWritesNothing) {
  const Path captures = write_captures({"a", "b"});
  const Path capture = captures / "a/0.pcap";
  const std::pair<Words, const char*> cases[] = {
      {{captures, "--fields", "tcp.dport"}, "tcp.dstport"},
      {{captures, "--depth", "0"}, "--depth takes 1 to"},
      {{captures, "--fit", "tofinno"}, "tofino"},
      {{captures, "--label", "x"}, "--labels"},
      {{captures, "--test", scratch / "absent"}, "cannot read"},
      {{capture, "--clusters", "2", "--report", capture}, "no score"},
      {{captures, "--report", captures}, "is a folder"},
  };
  for (const auto& [words, message] : cases) {
    const Outcome outcome = train(words);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_FALSE(exists(model));
  }
}

TEST_F(Train, TheReportKeepsNamesAsText) {
  SKIP_WITHOUT("chromium");
  const Path page = scratch / "page.html";
  ASSERT_EQ(train({write_captures({"<img src=x>", "caf\u00e9 \"1\""}), "--report", page}).status,
            0);
  const std::string dom =
      run_program({"chromium", "--headless", "--no-sandbox",
                   "--host-resolver-rules=MAP * ~NOTFOUND",
                   fmt::format("--user-data-dir={}", scratch / "profile"), "--dump-dom", page})
          .out;
  EXPECT_THAT(dom, HasSubstr("<th>&lt;img src=x&gt;</th>"));
  EXPECT_THAT(dom, HasSubstr("<th>caf\u00e9 \"1\"</th>"));
  EXPECT_THAT(dom, HasSubstr("<polyline"));
  EXPECT_THAT(dom, Not(HasSubstr("<td><img")));
}

TEST_F(Train, ItsScoreIsWhatClassifyGets) {
  SKIP_WITHOUT_SHARED();
  const Path test = shared_path("data/tables/nsl_kdd_test.csv");
  const std::vector<std::string> rows = lines_of(read_file(test));
  for (const char* kind : {"tree", "boost", "svm"}) {
    const double reported =
        summary({shared_path("data/tables/nsl_kdd_train.csv"), "--label", "42", "--ignore", "43",
                 "--test", test, "--model", kind})["accuracy"];
    const std::vector<std::string> answers = lines_of(run_offramp({"classify", model, test}).out);
    ASSERT_EQ(answers.size(), rows.size());
    size_t right = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      right += rows[i].substr(0, rows[i].rfind(',')).ends_with("," + answers[i]) ? 1 : 0;
    }
    EXPECT_DOUBLE_EQ(reported, static_cast<double>(right) / rows.size()) << kind;
    EXPECT_GT(reported, 0.65) << kind;
  }
}

TEST_F(Train, FitBeatsTheDefaultTreeAndCompiles) {
  SKIP_WITHOUT_SHARED();
  const double plain = summary({shared_path("data/iot")})["accuracy"];
  const nlohmann::json fitted = summary({shared_path("data/iot"), "--fit", "tofino"});
  EXPECT_GT(fitted["accuracy"], plain + 0.03);
  const Outcome compiled =
      run_offramp({"compile", model, "-o", scratch / "b", "--target", "tofino", "--json"});
  ASSERT_EQ(compiled.status, 0) << compiled.err;
  EXPECT_EQ(nlohmann::json::parse(compiled.out)["stages"], fitted["fit"]["stages"]);
}

}  // namespace
}  // namespace offramp
