// The generated parser and registers against the host's, field by field.

#include "target/p4/parser.h"

#include <fmt/format.h>

#include <random>

#include "packet/capture_writer.h"
#include "switch.h"
#include "target/p4/flows.h"

namespace offramp {
namespace {

// Sends each frame on with its fields in front. So that a test can say what they are, the clock
// and the queue's depth both read as the frame's source address.
constexpr std::string_view kProbe = R"(#include <v1model.p4>
header report_h {{
{report}}}
{types}
struct metadata_t {{
{members}}}
{memory}
parser Parse(packet_in packet, out headers_t hdr, inout metadata_t meta,
             inout standard_metadata_t standard_metadata) {{
state start {{ transition parse_ethernet; }}
{states}}}
control Report(inout headers_t hdr, inout metadata_t meta,
               inout standard_metadata_t standard_metadata) {{ apply {{
standard_metadata.ingress_global_timestamp = hdr.ethernet.src_addr;
standard_metadata.egress_spec = 1;
hdr.report.setValid();
{ingress}}} }}
control Leave(inout headers_t hdr, inout metadata_t meta,
               inout standard_metadata_t standard_metadata) {{ apply {{
standard_metadata.deq_qdepth = (bit<19>)hdr.ethernet.src_addr;
{egress}}} }}
control Keep(inout headers_t hdr, inout metadata_t meta) {{ apply {{ }} }}
control Deparse(packet_out packet, in headers_t hdr) {{ apply {{
packet.emit(hdr.report);
{deparser}}} }}
V1Switch(Parse(), Keep(), Report(), Leave(), Keep(), Deparse()) main;
)";

struct ProbeOptions {
  size_t flow_slots = 65536;
  std::string dscp;  // To rewrite it to.
};

std::string probe_program(const std::vector<const Field*>& fields, const ProbeOptions& options) {
  const ParserText parser = write_parser(fields, !options.dscp.empty(), "report_h report;\n");
  const MemoryText memory = write_remembered_fields(fields, options.flow_slots);
  std::string report;
  std::string members;
  std::string ingress = write_device_fields(
      fields, {"standard_metadata.packet_length", "standard_metadata.ingress_port"});
  ingress += memory.ingress + (options.dscp.empty() ? "" : write_dscp_rewrite(options.dscp));
  for (const Field* field : fields) {
    const std::string name = member_name(*field);
    report += fmt::format("bit<32> {};\n", name);
    members += fmt::format("bit<{}> {};\n", field->bits, name);
    ingress += fmt::format("hdr.report.{0} = (bit<32>)meta.{0};\n", name);
  }
  return fmt::format(kProbe, fmt::arg("report", report), fmt::arg("types", parser.types),
                     fmt::arg("members", members), fmt::arg("memory", memory.declarations),
                     fmt::arg("states", parser.states), fmt::arg("ingress", ingress),
                     fmt::arg("egress", memory.egress), fmt::arg("deparser", parser.deparser));
}

const uint8_t* bytes_of(const Frame& frame) {
  return reinterpret_cast<const uint8_t*>(frame.data());
}

std::string hex(const Frame& frame) {
  return fmt::format("{:02x}", fmt::join(bytes_of(frame), bytes_of(frame) + frame.size(), " "));
}

class Probe {
 public:
  struct Seen {
    std::vector<Row> rows;
    std::vector<Frame> frames;
  };

  explicit Probe(const std::vector<const Field*>& fields, const ProbeOptions& options = {})
      : width_(fields.size()),
        switch_(folder_.write("probe.p4", probe_program(fields, options)), 2) {}

  Seen see(std::span<const Frame> frames) {
    Seen seen;
    const Departures departures = switch_.replay(frames);
    for (const Frame& frame : departures[1]) {
      Row& row = seen.rows.emplace_back();
      for (size_t i = 0; i < width_; ++i) row.push_back(load32(bytes_of(frame) + 4 * i));
      seen.frames.push_back(frame.substr(4 * width_));
    }
    return seen;
  }

 private:
  size_t width_;
  Scratch folder_;
  Switch switch_;
};

void expect_alike(const std::vector<const Field*>& fields, std::span<const Frame> frames) {
  const Probe::Seen seen = Probe(fields).see(frames);
  const std::vector<Row> rows = rows_of(frames, fields);
  ASSERT_EQ(seen.rows.size(), frames.size());
  for (size_t i = 0; i < frames.size(); ++i) {
    ASSERT_TRUE(seen.frames[i] == frames[i]) << hex(frames[i]) << "\nbecame\n"
                                             << hex(seen.frames[i]);
    for (size_t column = 0; column < fields.size(); ++column) {
      ASSERT_EQ(seen.rows[i][column], rows[i][column])
          << fields[column]->name << " of " << hex(frames[i]);
    }
  }
}

using Parser = WithBmv2;

TEST_F(Parser, RandomFramesParseAsOnTheHostAndLeaveUnchanged) {
  std::vector<const Field*> fields = header_fields();
  fields.insert(fields.end(), {&kFields[kFrameLen], &kFields[kFrameInterfaceId]});
  expect_alike(fields, random_frames(30'000, 1));
}

TEST_F(Parser, RealAndMutatedFramesDoToo) {
  SKIP_WITHOUT_SHARED();
  std::vector<Frame> frames = frames_below(shared_path("data/formats"));
  const std::vector<Frame> real = frames;
  for (uint32_t seed = 0; seed < 5; ++seed) {
    for (Frame& frame : mutated(real, seed)) frames.push_back(std::move(frame));
  }
  expect_alike(header_fields(), frames);
}

TEST_F(Parser, AParserForFewFieldsStillFindsThem) {
  for (const char* list : {"eth.type", "vlan.id", "mpls.label,arp.opcode", "ip.ttl", "ipv6.opt",
                           "payload.byte6,dns.id", "icmpv6.type"}) {
    SCOPED_TRACE(list);
    expect_alike(parse_fields(list), random_frames(2000, 2));
  }
}

uint32_t sum_of_ipv4_header(const Frame& frame) {
  uint32_t sum = 0;
  for (int i = 0; i < 2 * (frame[14] & 15); ++i) sum += load16(bytes_of(frame) + 14 + 2 * i);
  return sum % 0xffff;
}

TEST_F(Parser, RewritingDscpKeepsEcnAndTheChecksum) {
  std::vector<Frame> frames;
  for (int i = 0; i < 4096; ++i) {
    Frame frame = ethernet(kTypeIpv4) + ipv4(kProtocolUdp, i % 3) + udp(1, 2);
    frame.replace(15, 1, big_endian(i, 1)).replace(18, 2, big_endian(i * 16, 2));
    frames.push_back(frame.replace(24, 2, big_endian(0xffff - sum_of_ipv4_header(frame), 2)));
  }
  frames.push_back(ethernet(kTypeIpv6) + ipv6(kProtocolNone).replace(0, 2, big_endian(0x6fd1, 2)));
  const Probe::Seen seen = Probe(parse_fields("net.len"), {.dscp = "6w46"}).see(frames);

  const std::vector<Row> rows = rows_of(seen.frames, parse_fields("ip.dsfield,ipv6.tclass"));
  for (uint32_t i = 0; i < 4096; ++i) {
    ASSERT_EQ(rows[i][0], 46 << 2 | i % 4);
    ASSERT_EQ(sum_of_ipv4_header(seen.frames[i]), 0) << hex(seen.frames[i]);
  }
  EXPECT_EQ(rows.back()[1], 46 << 2 | 1);
}

// Frames of many flows in both directions, with the time in their source address.
std::vector<Frame> conversations() {
  std::mt19937 random(3);
  std::vector<Frame> frames;
  for (uint64_t now = uint64_t{1} << 40; frames.size() < 600;) {
    now += random() % 50 == 0 ? uint64_t{1} << 31 : random() % 5000;
    now -= random() % 20 == 0 ? 100'000 : 0;
    const int from = random() % 3;
    const int to = random() % 3;
    const int ports = random() % 4;
    const int protocol = std::array{kProtocolTcp, kProtocolUdp, kProtocolIcmp}[random() % 3];
    const Frame network = random() % 2 == 0
                              ? ethernet(kTypeIpv4, now) + ipv4(protocol, 0, 0, from, to)
                              : ethernet(kTypeIpv6, now) + ipv6(protocol, from, to);
    const Frame frame = network + tcp(ports / 2, ports % 2) + Frame(random() % 1000, 0);
    frames.insert(frames.end(), random() % 8 == 0 ? 3 : 1, frame);
    if (random() % 30 == 0) frames.push_back(ethernet(kTypeArp));
  }
  return frames;
}

std::vector<Row> flows_on_host(std::span<const Frame> frames) {
  std::string capture = pcap_header(Link::kEthernet);
  for (const Frame& frame : frames) {
    Packet packet{.bytes = {bytes_of(frame), frame.size()},
                  .length = static_cast<uint32_t>(frame.size())};
    packet.time = *mac_addresses(packet).source * 1000;
    append_pcap_record(capture, packet);
  }
  return rows_of(ByteSource("flows", capture), parse_fields("flow"));
}

using Registers = WithBmv2;

TEST_F(Registers, TrackFlowsAsTheHostDoes) {
  const std::vector<Frame> frames = conversations();
  EXPECT_EQ(Probe(parse_fields("flow")).see(frames).rows, flows_on_host(frames));
}

TEST_F(Registers, AFlowThatCollidesStartsAfresh) {
  std::vector<Frame> frames = conversations();
  std::erase(frames, ethernet(kTypeArp));
  // With one slot, each run of one flow's frames stands alone.
  std::vector<Row> expected;
  size_t run = 0;
  for (size_t i = 0; i < frames.size(); ++i) {
    if (i > 0 && flows_on_host(std::span(frames).subspan(i - 1, 2))[1][0] == 1) run = i;
    expected.push_back(flows_on_host(std::span(frames).subspan(run, i + 1 - run)).back());
  }
  EXPECT_EQ(Probe(parse_fields("flow"), {.flow_slots = 1}).see(frames).rows, expected);
}

TEST_F(Registers, AFrameSeesTheQueueOfTheLastToLeave) {
  Probe probe(parse_fields("queue.depth"));
  EXPECT_EQ(probe.see({{ethernet(kTypeArp, 70)}}).rows[0], Row{0});
  EXPECT_EQ(probe.see({{ethernet(kTypeArp, 80)}}).rows[0], Row{70});
  EXPECT_EQ(probe.see({{ethernet(kTypeArp, 90)}}).rows[0], Row{80});
}

}  // namespace
}  // namespace offramp
