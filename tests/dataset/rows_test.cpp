#include "dataset/rows.h"

#include <random>

#include "captures.h"
#include "dataset/records.h"
#include "harness/harness.h"

namespace offramp {
namespace {

using Rows = std::vector<std::vector<double>>;
using testing::ElementsAre;
using testing::IsNan;

const std::vector<Feature> kFeatures = {{"Mean Gap"}, {"proto", {"tcp", "u\u00e9"}}, {"tcp.flags"}};

Rows read(std::string_view content, const std::vector<Feature>& features = kFeatures) {
  const Scratch scratch;
  RowReader reader(scratch.write("input", content), features, 3);
  Rows rows;
  const auto keep = [&](const auto& batch) {
    for (size_t i = 0; i < batch.rows(); ++i) rows.push_back(batch.row(i));
  };
  while (const Batch* batch = reader.next()) std::visit(keep, *batch);
  return rows;
}

TEST(Rows, EveryWayToSaveATableGivesTheSameRows) {
  const char* const files[] = {
      "Mean Gap,proto,tcp.flags\n0.5,tcp,18\n1200,u\u00e9,0\n",
      "\xEF\xBB\xBFMean Gap,proto,tcp.flags\r\n0.5,tcp,18\r\n1200,u\u00e9,0",
      "Mean Gap,proto,tcp.flags\r0.5,tcp,18\r1200,ue\u0301,0\r",
      "Mean Gap;proto;tcp.flags\n0,5;tcp;18\n1.200;u\u00e9;0\n",
      "sep=;\nMean Gap;proto;tcp.flags;\n0.5;tcp;18;\n;;;\n1200;u\u00e9;0;\n",
      "TCP_FLAGS\tnote\tPROTO\tmean_gap\n0x0012\ta,b\ttcp\t.5\n\t\tu\u00e9\t1.2e3\n",
      "\"Mean Gap\", \"proto\", \"tcp.flags\"\n\"0.5\", \"tcp\", \"18\"\n\"1,200\", u\u00e9 , 0\n",
      "March,,\nBy:,Ann,\n\nMean Gap,proto,tcp.flags\n0.5,tcp,18\n  \n1200,u\u00e9,0\n\n",
      "Mean Gap,proto,tcp.flags\n0.5,tcp,18\nMean Gap,proto,tcp.flags\n1200,u\u00e9,0\n",
      "Mean Gap,proto,tcp.flags\n0.5,tcp,18\n\uFEFFMean Gap,proto,tcp.flags\n1200,u\u00e9,0\n",
      ",Mean Gap,proto,tcp.flags,2024\n0,0.5,tcp,18.0,1\n1,1200,u\u00e9,,2\n",
  };
  for (const char* file : files) EXPECT_EQ(read(file), (Rows{{0.5, 0, 18}, {1200, 1, 0}})) << file;
}

TEST(Rows, NamesForGroupsOfColumnsAreNoHeader) {
  EXPECT_EQ(read("Details,,Values,,\na,b,c,d,e\n1,2,3,4,5\n", {{"d"}}), (Rows{{4}}));
}

TEST(Rows, OneColumnBesideRowNumbersHasAHeader) {
  EXPECT_EQ(read(",gap\n0,60\n1,70\n", {{"gap"}}), (Rows{{60}, {70}}));
}

TEST(Rows, FieldsMayHaveThreeDecimals) {
  EXPECT_EQ(read("frame.len,ip.ttl\n60.000,0.000\n", {{"frame.len"}}), (Rows{{60}}));
  EXPECT_EQ(read("frame.len\tip.ttl\n60.000\t0.000\n", {{"frame.len"}}), (Rows{{60}}));
}

TEST(Rows, AnEmptyRowIsAPacketIfOneCanLackEveryField) {
  const std::vector<Feature> port = {{"tcp.dstport"}};
  EXPECT_EQ(read("tcp.dstport\tip.ttl\n\t\n80\t9\n\n\t\n", port), (Rows{{0}, {80}, {0}}));
  EXPECT_EQ(read("tcp.dstport\r\n80\r\n\r\n443\r\n", port), (Rows{{80}, {0}, {443}}));
  EXPECT_EQ(read("tcp.dstport,frame.len\n80,60\n,\n", port), (Rows{{80}}));
}

std::string bytes_of(std::u16string_view text, std::endian order = std::endian::little) {
  std::string bytes;
  for (const char16_t unit : text) {
    const char low = unit & 0xFF;
    const char high = unit >> 8;
    bytes += order == std::endian::little ? std::string{low, high} : std::string{high, low};
  }
  return bytes;
}

TEST(Rows, ReadsUtf16) {
  // Enough rows that some pair of units lies across two reads.
  constexpr size_t kRows = 50'000;
  std::u16string text = u"\uFEFFsize\tsign\r\n";
  for (size_t i = 0; i < kRows; ++i) text += u"2\t\u00e9\u20ac\U0001F600\U0010FFFD\n";
  const std::vector<Feature> features = {{"size"},
                                         {"sign", {"", "\u00e9\u20ac\U0001F600\U0010FFFD"}}};
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    EXPECT_EQ(read(bytes_of(text, order), features), Rows(kRows, {2, 1}));
  }
}

TEST(Rows, RefusesDamagedUtf16) {
  const std::string start = bytes_of(u"\uFEFFsize\n2\n");
  for (const std::string& end :
       {bytes_of(u"\xD83D"), bytes_of(u"\xD83Dx\n"), bytes_of(u"\xDE00\n"), std::string("2")}) {
    EXPECT_THAT([&] { read(start + end, {{"size"}}); }, fails_with("its UTF-16 is damaged"));
  }
}

TEST(Rows, EmptyCellsAndOtherTexts) {
  EXPECT_THAT(read("Mean Gap,proto,tcp.flags\n,sctp,\n1,,2\n"),
              ElementsAre(ElementsAre(IsNan(), -1, 0), ElementsAre(1, IsNan(), 2)));
}

TEST(Rows, ColumnsWithNoHeaderAreFoundByPlace) {
  EXPECT_EQ(read("1,tcp,7\n2,udp,8\n", {{"column_3"}, {"column_2", {"udp"}}}),
            (Rows{{7, -1}, {8, 0}}));
  EXPECT_THAT([] { read("1,tcp,7\n"); }, fails_with("has no header row"));
}

TEST(Rows, ReadsACapture) {
  const std::string capture = capture_of({{.port = 53, .length = 70}, {.port = 123}});
  EXPECT_EQ(read(capture, {{"udp.dstport"}, {"frame.len"}}), (Rows{{53, 70}, {123, 100}}));
  EXPECT_THAT([&] { read(capture); }, fails_with("Mean Gap is not a header field"));
}

TEST(Rows, NamesWhatIsWrong) {
  const std::string header = "Mean Gap,proto,tcp.flags\r\n1,\"a\nb\",2\r\n";
  const std::pair<std::string, const char*> cases[] = {
      {"", "is empty"},
      {"Mean Gap,protto,tcp.flags\n1,a,2\n", "did you mean protto"},
      {header + "x1,tcp,2\n", "line 4, column Mean Gap: \"x1\" is not a number"},
      {header + "1,tcp\n", "line 4 has only 2 of"},
      {header + "Total,,2\n", "line 4 is a row of totals"},
      {header + "1,tcp,2,3\n", "line 4 has 4 cells"},
      {header + "1,\"tcp,2\n", "line 4 opens a quote"},
      {header + "1,caf\xE9,2\n", "is not UTF-8"},
      {header + "1,\"" + std::string(2 << 20, 'x'), "longer than the limit"},
      {"Mean Gap;proto;tcp.flags\n1,200;tcp;2\n", "for decimals or for thousands"},
      {"mean gap,MEAN_GAP,proto,tcp.flags\n1,2,a,3\n", "could each be Mean Gap"},
      {header + std::string(3 << 20, '\n'), "from line 4 on it has more than the limit"},
      {"frame.len ip.ttl\n60 64\n", "has spaces between its columns"},
      {"PK\3\4....", "workbook"},
      {std::string("\177ELF\0\0", 6), "neither a capture"},
  };
  for (const auto& [file, message] : cases) {
    EXPECT_THAT([&] { read(file); }, fails_with(message));
  }
}

TEST(Records, RandomCellsSurviveQuotingAndRefills) {
  std::mt19937 random(1);
  std::vector<Record> records(20000);
  std::string file;
  for (Record& record : records) {
    for (int i = 0; i < 3; ++i) {
      std::string& cell = record.emplace_back("x");
      for (size_t n = random() % 12; n > 0; --n) cell += "abcdefghij,\"\n"[random() % 13];
      std::string quoted;
      for (const char c : cell) quoted += c == '"' ? "\"\"" : std::string(1, c);
      file += cell.find_first_of(",\"\n") == cell.npos ? cell : '"' + quoted + '"';
      file += i < 2 ? "," : "\r\n";
    }
  }
  RecordReader reader(ByteSource("file", file));
  for (const Record& record : records) {
    ASSERT_TRUE(reader.next());
    ASSERT_EQ(Record(reader.cells().begin(), reader.cells().end()), record) << reader.line();
  }
  EXPECT_FALSE(reader.next());
}

std::vector<std::string> named(std::vector<Feature> features, std::string_view fields) {
  name_features(features, fields, "model.onnx");
  return feature_names({.features = features});
}

TEST(NameFeatures, TakesTheCatalogueSpelling) {
  EXPECT_THAT(named({{"tcp_srcport"}, {"Gap"}}, ""), ElementsAre("tcp.srcport", "Gap"));
  EXPECT_THAT(named({{""}, {"ip_ttl"}}, "Frame.Len,ip.ttl"), ElementsAre("frame.len", "ip.ttl"));
}

TEST(NameFeatures, NeverGuesses) {
  EXPECT_THAT([] { named(std::vector<Feature>(11), ""); }, fails_with("--fields iisy"));
  EXPECT_THAT([] { named({{""}}, "iisy"); }, fails_with("has 1 inputs, but --fields names 11"));
  EXPECT_THAT([] { named({{"ip.ttl"}}, "ip.len"); }, fails_with("input 1 is ip.ttl"));
  EXPECT_THAT([] { named({{""}, {""}}, "ip.ttl,ip_ttl"); }, fails_with("twice"));
}

}  // namespace
}  // namespace offramp
