#include "dataset/load.h"

#include <map>

#include "captures.h"
#include "dataset/collector.h"
#include "dataset/metrics.h"
#include "harness/harness.h"

namespace offramp {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using Counts = std::map<std::string, double>;

Counts rows_by_class(const Dataset& data) {
  const Weights weights = all_weights(data);
  Counts counts;
  for (size_t row = 0; row < data.size(); ++row)
    counts[data.labels[data.classes[row]]] += weights[row];
  return counts;
}

std::vector<std::string> names(const Dataset& data) {
  return feature_names({.features = data.features});
}

class Load : public testing::Test {
 protected:
  Dataset load(const Path& path, const Selection& selection = {}) {
    return read_training_data(std::vector{path}, selection);
  }
  Dataset table(std::string_view text, const Selection& selection = {}) {
    return load(scratch.write("table.csv", text), selection);
  }
  Dataset listed(std::string_view list, const std::string& column = "") {
    const std::string capture = capture_of({{.sender = 1, .receiver = 2},
                                            {.sender = 9, .receiver = 1},
                                            {.sender = 2, .receiver = 9},
                                            {.sender = 9, .receiver = 8}});
    return load(scratch.write("all.pcap", capture),
                {.labels = scratch.write("list", list), .label = column});
  }

  Scratch scratch;
};

TEST_F(Load, AFolderIsAClassAndWholeFilesAreKeptBack) {
  for (const uint16_t port : {1, 2, 3}) {
    scratch.write(fmt::format("d/cam/{}.pcap", port), capture_of({{port}, {port}}));
    scratch.write(fmt::format("d/plug/day/{}", port), capture_of({{port}}));
  }
  scratch.write("d/notes.txt", "hello");
  scratch.write("d/cam/._1.pcap", "left by a file manager");
  const Dataset data = load(scratch / "d", {.fields = "udp.dstport,ip.ttl", .ignore = "ip.ttl"});
  EXPECT_EQ(rows_by_class(data), (Counts{{"cam", 6}, {"plug", 3}}));
  EXPECT_THAT(data.values, ElementsAre(1, 2, 3, 1, 2, 3));
  EXPECT_THAT(weights_of(data, {kTest}), ElementsAre(0, 2, 0, 0, 1, 0));
  EXPECT_THAT(data.held_out.files, ElementsAre(EndsWith("cam/2.pcap"), EndsWith("day/2")));

  for (const char* list : {"device,group\ncam,video\nplug,power\n", "video,cam\npower,plug\n",
                           "Our lab\nclass,room,folder\nvideo,hall,cam\npower,den,plug\n"}) {
    EXPECT_EQ(rows_by_class(load(scratch / "d", {.labels = scratch.write("groups.csv", list)})),
              (Counts{{"video", 6}, {"power", 3}}))
        << list;
  }
}

TEST_F(Load, RefusesBadFolders) {
  const Path capture = scratch.write("d/cam/a.pcap", capture_of({{1}}));
  EXPECT_THAT([&] { load(capture); }, fails_with("has no class"));
  EXPECT_THAT([&] { load(scratch / "d"); }, fails_with("has the one class \"cam\""));
  scratch.write("d/plug/a.pcap", capture_of({}));
  EXPECT_THAT([&] { load(scratch / "d"); }, fails_with("plug: the class is empty"));
  scratch.write("d/plug/b.pcap", "<html>");
  EXPECT_THAT([&] { load(scratch / "d"); }, fails_with("b.pcap: is not a capture"));
}

TEST_F(Load, APacketBelongsToItsSenderOrElseItsReceiver) {
  for (const char* list : {
           "mac,device\n02:00:00:00:00:01,cam\n02:00:00:00:00:02,smart plug\n",
           "# Lab\n2:0:0:0:0:1   cam\n0200.0000.0002 smart plug\n",
           "My devices\r\n\r\nName;MAC;\r\ncam;02-00-00-00-00-01;\r\nsmart plug;020000000002;\r\n",
           "mac,device,note\n02:00:00:00:00:01,cam,old\n02:00:00:00:00:02,smart plug,\n",
           "cam: 02:00:00:00:00:01\nsmart plug = 02:00:00:00:00:02 # kitchen\n",
           "02 00 00 00 00 01 cam\n020000000002=smart plug\n",
           "Device\t\tMAC\tLink\ncam\t\t\t020000000001\t\tair\nsmart plug\t020000000002\twire\n",
           "Device  MAC  Link\ncam   020000000001  air\nsmart plug 020000000002 wire\n",
           "mac\tnote\tclass\n020000000001\t\tcam\n020000000002\t\tsmart plug\n",
           "room,Class,mac\n1,cam,02:00:00:00:00:01\n2,smart plug,02:00:00:00:00:02\n",
       }) {
    EXPECT_EQ(rows_by_class(listed(list)), (Counts{{"cam", 2}, {"smart plug", 1}})) << list;
  }
}

TEST_F(Load, AFolderSettlesASharedAddress) {
  scratch.write("d/hub/1.pcap", capture_of({{1}}));
  scratch.write("d/sensor/1.pcap", capture_of({{1}, {2}}));
  const Path list = scratch.write("list", "020000000001,hub\n020000000001,sensor\n");
  EXPECT_EQ(rows_by_class(load(scratch / "d", {.labels = list})),
            (Counts{{"hub", 1}, {"sensor", 2}}));
}

TEST_F(Load, RefusesDoubtfulLists) {
  const std::string wide = "mac,a,b\n02:00:00:00:00:01,p,q\n02:00:00:00:00:02,r,s\n";
  EXPECT_THAT([&] { listed(wide); }, fails_with("give --label"));
  EXPECT_THAT(listed(wide, "b").labels, ElementsAre("q", "s"));
  EXPECT_THAT([&] { listed("020000000001,a\n02:00:00:00:00:01,b\n"); },
              fails_with("an earlier line"));
  EXPECT_THAT([&] { listed("02:00:00:00:01,a\n020000000002,b\n"); }, fails_with("line 1: \"02"));
  EXPECT_THAT([&] { listed("0200.0000.001,a\n0200.0000.0002,b\n"); }, fails_with("line 1"));
  EXPECT_THAT([&] { listed("MAC,class\nunknown,a\n020000000002,b\n"); }, fails_with("line 2"));
  EXPECT_THAT([&] { listed("040000000001,a\n"); }, fails_with("no packet is from or to"));
}

TEST_F(Load, TheLabelColumnIsNotGuessed) {
  EXPECT_THAT(names(table("x,Label\n1,a\n2,b\n")), ElementsAre("x"));
  EXPECT_THAT(names(table("frame.number,ip.ttl,device\n1,1,a\n2,2,b\n")), ElementsAre("ip.ttl"));
  EXPECT_THAT([&] { table("x,Labelb\n1,0\n2,1\n"); }, fails_with("perhaps Labelb"));
  EXPECT_THAT([&] { table("x,class,label\n1,a,c\n2,b,d\n"); },
              fails_with("perhaps class or label"));
  EXPECT_THAT([&] { table("1,tcp,a\n2,udp,b\n"); }, fails_with("perhaps 2 or 3"));
  EXPECT_THAT([&] { table("x,label\n1,a\n2,\n"); }, fails_with("line 3 has no label"));
}

TEST_F(Load, ColumnsGoByNameOrPlace) {
  const Dataset data = table("1,2,3,4,10\n5,6,7,8,9.0\n", {.label = "5", .ignore = "2-3"});
  EXPECT_THAT(names(data), ElementsAre("column_1", "column_4"));
  EXPECT_THAT(data.labels, ElementsAre("9", "10"));
}

TEST_F(Load, ColumnsThatGiveTheClassAwayAreLeftOut) {
  const char* text = "No.,frame.time_epoch,frame.time_delta,label\n1,5,0.1,a\n2,7,2,b\n";
  EXPECT_THAT(names(table(text)), ElementsAre("frame.time_delta"));
  EXPECT_THAT(names(table(text, {.unlabelled = true})), ElementsAre("frame.time_delta"));
}

TEST_F(Load, ATableOfTextMayHaveNoHeader) {
  const std::string rows = "red,tcp,a\nblue,udp,b\nred,tcp,a\nred,udp,a\n";
  EXPECT_EQ(rows_by_class(table(rows, {.label = "3"})), (Counts{{"a", 3}, {"b", 1}}));
  EXPECT_THAT(names(table("hue,proto,label\n" + rows)), ElementsAre("hue", "proto"));
}

TEST_F(Load, AMistypedFirstRowIsNoHeader) {
  EXPECT_THAT([&] { table("5,#DIV/0!,0,a\n6,1,0,b\n7,2,0,a\n", {.label = "4"}); },
              fails_with("line 1, column column_2"));
  EXPECT_THAT(names(table("size,2023,2024,label\n6,1,0,b\n7,2,0,a\n")),
              ElementsAre("size", "2023", "2024"));
}

TEST_F(Load, AColumnNamedLikeAFieldMayHoldText) {
  const Dataset data = table("tcp_flags,ip.src,label\nS,0.0.0.1,a\nPA,0.0.1.0,b\n");
  EXPECT_THAT(data.features[0].categories, ElementsAre("S", "PA"));
  EXPECT_THAT(data.values, ElementsAre(0, 1, 1, 256));
}

TEST_F(Load, AColumnThatStartsEmptyWaitsForItsFirstValue) {
  std::string text = "service,size,n,label\n";
  for (int i = 0; i < 1500; ++i) text += "-,,1,a\n";
  const Dataset data = table(text + "dns,5,1,b\n");
  EXPECT_THAT(data.features[0].categories, ElementsAre("-", "dns"));
  EXPECT_THAT(data.values, ElementsAre(0, testing::IsNan(), 1, 1, 5, 1));
}

TEST_F(Load, TestDataKeepsTheTrainingCategories) {
  const Dataset data = table("proto,n,label\nudp,1,b\ntcp,1,a\n,1,b\nudp,1,b\n,1,b\n");
  EXPECT_THAT(data.features[0].categories, ElementsAre("tcp", "", "udp"));
  const Path other = scratch.write("other.csv", "label,n,proto\nc,1,udp\na,2,gre\n");
  const Dataset test = read_test_data(std::vector{other}, {}, data);
  EXPECT_THAT(test.values, ElementsAre(2, 1, -1, 2));
  EXPECT_THAT(test.labels, ElementsAre("a", "c"));
}

TEST(Collector, ALoneFileIsCutByTime) {
  for (const int rows : {2, 10, 777, 100000}) {
    Collector collector({{"time"}});
    collector.start_file("lone");
    const uint32_t only = collector.class_of("a");
    for (int i = 0; i < rows; ++i) collector.add(std::vector{static_cast<float>(i)}, only);
    const Dataset data = std::move(collector).finish();
    const Weights test = weights_of(data, {kTest});
    EXPECT_TRUE(std::ranges::is_sorted(test));
    EXPECT_NEAR(total(test), 0.3 * rows, 0.05 * rows + 0.5);
    EXPECT_NEAR(total(weights_of(data, {kFit})), 0.5 * rows, 0.04 * rows);
  }
}

TEST(Collector, RepeatsTakeNoRoom) {
  Collector collector({{"x"}});
  collector.start_file("lone");
  const uint32_t only = collector.class_of("a");
  for (int i = 0; i < 100000; ++i) collector.add(std::vector{i % 2 == 0 ? 1 : NAN}, only);
  EXPECT_THAT(all_weights(std::move(collector).finish()), ElementsAre(50000, 50000));
}

TEST(Metrics, AClassThatNeverOccursDoesNotCount) {
  const Confusion confusion{.labels = {"a", "b", "absent", "unseen"},
                            .counts = {{3, 1, 0, 0}, {2, 2, 0, 0}, {0, 0, 0, 0}, {1, 1, 0, 0}}};
  EXPECT_DOUBLE_EQ(accuracy(confusion), 0.5);
  EXPECT_DOUBLE_EQ(class_score(confusion, 0).precision, 0.5);
  EXPECT_DOUBLE_EQ(class_score(confusion, 0).recall, 0.75);
  EXPECT_DOUBLE_EQ(macro_f1(confusion), (0.6 + 0.5 + 0) / 3);
}

}  // namespace
}  // namespace offramp
