#include <fmt/format.h>

#include <sstream>

#include "frames/frames.h"
#include "harness/harness.h"

namespace offramp {
namespace {

using testing::HasSubstr;

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream stream(line + '\t');
  for (std::string cell; std::getline(stream, cell, '\t');) cells.push_back(cell);
  return cells;
}

// As TShark writes it: decimal, hex or a dotted address.
uint32_t number_in(const std::string& cell) {
  uint32_t value = 0;
  std::istringstream stream(cell);
  for (std::string part; std::getline(stream, part, '.');) {
    value = value << 8 | std::stoul(part, nullptr, 0);
  }
  return value;
}

TEST(Features, EveryFormatGivesItsExpectedValues) {
  SKIP_WITHOUT_SHARED();
  const std::vector<Path> captures = captures_below(shared_path("data/formats"));
  ASSERT_FALSE(captures.empty());
  for (const Path& capture : captures) {
    Path table = capture;
    while (table.has_extension()) table.replace_extension();
    std::string expected;
    for (const std::string& line : lines_of(read_file(table.replace_extension("tsv")))) {
      const std::vector<std::string> cells = cells_of(line);
      for (size_t i = 1; i <= 11; ++i) {
        expected += (cells[i].empty() ? "0" : cells[i]) + (i < 11 ? "," : "\n");
      }
    }
    EXPECT_EQ(run_offramp({"features", capture}).out, expected) << capture;
  }
}

// TShark also looks into tunnels, quoted packets and DNS over TCP, where the walk does not.
bool is_beyond_the_walk(const std::string& protocols) {
  for (const char* part : {":gre", ":vxlan", ":gtp", ":icmp:ip", ":ip:ipv6", ":tcp:dns"}) {
    if (protocols.find(part) != std::string::npos) return true;
  }
  return false;
}

TEST(Features, EveryWiresharkFieldHasTsharksValue) {
  SKIP_WITHOUT_SHARED();
  SKIP_WITHOUT("tshark");
  const Scratch scratch;
  const Path capture =
      scratch.write("all.pcap", capture_of(frames_below(shared_path("data/formats"))));
  std::vector<const Field*> fields = header_fields();
  std::erase_if(fields, [](const Field* field) {
    return field->origin == kPayload || field->id == kNetLen || field->id == kIpv6Opt;
  });
  std::vector<std::string> command = {"tshark",
                                      "-nr",
                                      capture,
                                      "-Tfields",
                                      "-Eoccurrence=f",
                                      "-oip.defragment:FALSE",
                                      "-oipv6.defragment:FALSE"};
  for (const Field* field : fields) command.push_back(fmt::format("-e{}", field->name));
  command.emplace_back("-eframe.protocols");

  const std::vector<std::string> lines = lines_of(run_program(command).out);
  const std::vector<Row> rows = rows_of(ByteSource(capture), fields);
  ASSERT_EQ(lines.size(), rows.size());
  const size_t header_length = std::ranges::find(fields, kIpHdrLen, &Field::id) - fields.begin();
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::vector<std::string> cells = cells_of(lines[i]);
    if (is_beyond_the_walk(cells.back())) continue;
    const bool has_options = rows[i][header_length] > 20;
    for (size_t column = 0; column < fields.size(); ++column) {
      // Behind a source route, TShark reports where the route ends.
      if (fields[column]->id == kIpDst && has_options) continue;
      ASSERT_EQ(rows[i][column], number_in(cells[column]))
          << fields[column]->name << " of packet " << i + 1 << ", " << cells.back();
    }
  }
}

class Command : public testing::Test {
 protected:
  Scratch scratch_;
  Frame query_ = ethernet(kTypeIpv4) + ipv4(kProtocolUdp) + udp(1024, 53);
  Path capture_ = scratch_.write("two.pcap", capture_of({{query_, query_}}));
};

TEST_F(Command, ReadsFilesAndStdinEachWithItsOwnFlows) {
  const Outcome outcome =
      run_offramp({"features", capture_, "-", "--fields", "UDP_dstport,flow.packets"}, capture_);
  EXPECT_EQ(outcome.out, "udp.dstport,flow.packets\n53,1\n53,2\n53,1\n53,2\n");
  EXPECT_EQ(outcome.status, 0);
}

TEST_F(Command, ReadsACompressedPipe) {
  EXPECT_EQ(
      run_program({"sh", "-c", R"(gzip | "$0" features - --fields ip.ttl)", build_path("offramp")},
                  capture_)
          .out,
      "ip.ttl\n64\n64\n");
}

TEST_F(Command, PrintsALengthThatAModelSeesAsTheLargest) {
  query_.resize(65549);
  const Path capture = scratch_.write("loopback.pcap", capture_of({{query_}}));
  EXPECT_EQ(run_offramp({"features", capture, "--fields", "frame.len"}).out, "frame.len\n65549\n");
  EXPECT_EQ(rows_of(ByteSource(capture), parse_fields("frame.len"))[0], Row{65535});
}

TEST_F(Command, BadInputPrintsNoRow) {
  const std::pair<std::string, std::string> cases[] = {
      {scratch_ / "absent.pcap", "absent.pcap: cannot read it"},
      {scratch_.write("notes.txt", "some text"), "notes.txt: is not a pcap"},
      {scratch_.write("bad.pcap", read_file(capture_) + std::string(16, '\x7f')), "is corrupt"},
      {scratch_.path(), "is a folder"},
      {"--fields=ip.tll", "did you mean ip.ttl?"},
  };
  for (const auto& [argument, cause] : cases) {
    const Outcome outcome = run_offramp({"features", capture_, argument});
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(outcome.status, 2);
  }
}

TEST(Catalogue, IsListedAndDocumentedWhole) {
  const std::string listed = run_offramp({"features", "--list"}).out;
  const std::string documented = read_file(source_path("docs/fields.md"));
  for (const Field& field : kFields) {
    EXPECT_THAT(listed, HasSubstr(std::string(field.name)));
    EXPECT_NE(documented.find(fmt::format("`{}`", field.name)), std::string::npos) << field.name;
  }
}

}  // namespace
}  // namespace offramp
