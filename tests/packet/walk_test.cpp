#include "packet/walk.h"

#include "frames/frames.h"
#include "harness/harness.h"
#include "packet/capture_writer.h"
#include "packet/field_reader.h"

namespace offramp {
namespace {

Row parse(const Frame& frame, std::string_view fields, Link link = Link::kEthernet,
          size_t wire_length = 0) {
  const Packet packet{.bytes = {reinterpret_cast<const uint8_t*>(frame.data()), frame.size()},
                      .length = static_cast<uint32_t>(std::max(frame.size(), wire_length)),
                      .link = link};
  const std::vector<const Field*> chosen = find_fields(expand_fields(fields));
  FieldBatch batch(chosen.size(), 1);
  FieldParser(chosen).append({&packet, 1}, batch);
  const std::vector<double> row = batch.row(0);
  return {row.begin(), row.end()};
}

const Frame kWeb = tcp(1024, 80);
const Frame kWebOverIpv4 = ipv4(kProtocolTcp) + kWeb;

bool finds_tcp(const Frame& frame, Link link = Link::kEthernet) {
  return parse(frame, "tcp.dstport", link) == Row{80};
}

Frame times(int count, const Frame& header) {
  return count == 0 ? "" : header + times(count - 1, header);
}

TEST(Walk, GoesExactlyToItsDepth) {
  const auto expect_limit = [](int limit, const auto& frame_of) {
    EXPECT_TRUE(finds_tcp(frame_of(limit)));
    EXPECT_FALSE(finds_tcp(frame_of(limit + 1)));
  };
  expect_limit(3, [](int tags) {
    return ethernet(kTypeServiceVlan) + times(tags - 1, vlan(5, kTypeVlan)) + vlan(6, kTypeIpv4) +
           kWebOverIpv4;
  });
  expect_limit(4, [](int labels) {
    return ethernet(kTypeMpls) + times(labels - 1, mpls(5, false)) + mpls(6, true) + kWebOverIpv4;
  });
  const Frame start = ethernet(kTypeIpv6) + ipv6(kProtocolRouting);
  expect_limit(4, [&](int headers) {
    return start + times(headers - 1, extension(kProtocolRouting)) + extension(kProtocolTcp) + kWeb;
  });
  expect_limit(8, [&](int words) { return start + extension(kProtocolTcp, 8 * words) + kWeb; });
}

TEST(Walk, ReadsNoFurtherThanItsDeepestByte) {
  const Frame deepest = ethernet(kTypeVlan) + times(2, vlan(5, kTypeVlan)) + vlan(5, kTypeMpls) +
                        times(3, mpls(5, false)) + mpls(6, true) + ipv6(kProtocolDestination) +
                        times(3, extension(kProtocolRouting, 64)) + extension(kProtocolTcp, 64) +
                        tcp(1, 2, 10) + "12345678";
  EXPECT_EQ(deepest.size(), kDeepestByte);
  EXPECT_EQ(parse(deepest, "ipv6.opt,payload.byte7"), (Row{1, '8'}));
}

TEST(Walk, PassesAuthenticationAndFirstFragments) {
  const Frame start = ethernet(kTypeIpv6) + ipv6(kProtocolFragment);
  const Frame rest = authentication(kProtocolTcp) + kWeb;
  EXPECT_TRUE(finds_tcp(start + fragment(kProtocolAuthentication, 0) + rest));
  EXPECT_FALSE(finds_tcp(start + fragment(kProtocolAuthentication, 1) + rest));
  EXPECT_TRUE(finds_tcp(ethernet(kTypeIpv4) + ipv4(kProtocolTcp, 10, 0x2000) + kWeb));
  EXPECT_FALSE(finds_tcp(ethernet(kTypeIpv4) + ipv4(kProtocolTcp, 0, 0x0001) + kWeb));
}

TEST(Walk, KeepsWhatItFoundBeforeAFrameEnds) {
  const Frame frame = ethernet(kTypeIpv4) + kWebOverIpv4 + "GET";
  for (uint32_t size = 0; size <= frame.size(); ++size) {
    EXPECT_EQ(parse(frame.substr(0, size), "frame.len,eth.type,ip.proto,tcp.dstport,payload.byte1"),
              (Row{size, size >= 14 ? 0x800U : 0, size >= 34 ? 6U : 0, size >= 54 ? 80U : 0,
                   size >= 56 ? uint32_t{'E'} : 0}));
  }
}

TEST(Walk, ReadsWhatTheSnapLengthLeftOfAHeader) {
  const Frame cut = (ethernet(kTypeIpv4) + kWebOverIpv4).substr(0, 38);
  EXPECT_EQ(parse(cut, "frame.len,tcp.dstport,tcp.flags", Link::kEthernet, 900), (Row{900, 80, 0}));
}

TEST(Walk, ReadsACutPacketAsIfItsEndWereZeros) {
  std::vector<Frame> frames = random_frames(2000, 4);
  std::string capture = pcap_header(Link::kEthernet);
  for (size_t i = 0; i < frames.size(); ++i) {
    Frame& frame = frames[i];
    const size_t captured = std::min(frame.size(), i * 37 % 128);
    append_pcap_record(capture,
                       {.bytes = {reinterpret_cast<const uint8_t*>(frame.data()), captured},
                        .time = 1,
                        .length = static_cast<uint32_t>(frame.size())});
    std::fill(frame.begin() + captured, frame.end(), 0);
  }
  EXPECT_EQ(rows_of(ByteSource("cut", capture), header_fields()), rows_of(frames, header_fields()));
}

TEST(Walk, RefusesAnIpv4HeaderThatIsTooShortToBeOne) {
  EXPECT_EQ(parse(ethernet(kTypeIpv4) + "\x44" + kWebOverIpv4.substr(1), "eth.type,ip.proto"),
            (Row{0x800, 0}));
}

TEST(Walk, GivesOneLengthForBothVersionsOfIp) {
  EXPECT_EQ(parse(ethernet(kTypeIpv4) + kWebOverIpv4, "net.len"), Row{100});
  EXPECT_EQ(parse(ethernet(kTypeIpv6) + ipv6(kProtocolNone), "net.len"), Row{60});
  EXPECT_EQ(parse(ethernet(kTypeArp) + Frame(28, 1), "net.len"), Row{0});
}

TEST(Walk, FindsDnsByPort) {
  const Frame start = ethernet(kTypeIpv4) + ipv4(kProtocolUdp);
  const Frame reply = big_endian(0x1234'8183'0001'0002, 8) + Frame(4, 0);
  const char* fields = "dns.id,dns.flags.response,dns.flags.rcode,dns.count.answers";
  EXPECT_EQ(parse(start + udp(53, 1024) + reply, fields), (Row{0x1234, 1, 3, 2}));
  EXPECT_EQ(parse(start + udp(54, 1024) + reply, fields), (Row{0, 0, 0, 0}));
}

TEST(Walk, FillsAFieldThatIsChosenTwice) {
  EXPECT_EQ(parse(ethernet(kTypeIpv4) + kWebOverIpv4, "ip.ttl,ip.proto,ip.ttl"), (Row{64, 6, 64}));
}

TEST(Walk, GivesAFieldTheSameValueWhateverElseIsChosen) {
  const std::vector<Frame> frames = random_frames(1000, 1);
  const std::vector<const Field*> fields = header_fields();
  const std::vector<Row> together = rows_of(frames, fields);
  for (size_t column = 0; column < fields.size(); ++column) {
    const std::vector<Row> alone = rows_of(frames, {fields[column]});
    uint32_t largest = 0;
    for (size_t i = 0; i < frames.size(); ++i) {
      ASSERT_EQ(alone[i][0], together[i][column]) << fields[column]->name << " of frame " << i;
      largest = std::max(largest, alone[i][0]);
    }
    EXPECT_GT(largest, 0) << fields[column]->name;
    EXPECT_LE(largest, fields[column]->largest()) << fields[column]->name;
  }
}

TEST(Links, SerialLinksLeadToIp) {
  EXPECT_TRUE(finds_tcp(big_endian(0xff030021, 4) + kWebOverIpv4, Link::kPpp));
  EXPECT_TRUE(finds_tcp(big_endian(0x0021, 2) + kWebOverIpv4, Link::kPpp));
  EXPECT_TRUE(finds_tcp(big_endian(0x0f000800, 4) + kWebOverIpv4, Link::kCiscoHdlc));
  EXPECT_TRUE(finds_tcp(big_endian(2, 4) + kWebOverIpv4, Link::kLoopbackOpenBsd));
}

TEST(Links, WifiIsReadUnlessEncrypted) {
  const auto qos_data = [](int flags) { return big_endian(0x8800 | flags, 2) + Frame(24, 0); };
  const Frame body = snap(kTypeIpv4) + kWebOverIpv4;
  EXPECT_TRUE(finds_tcp(qos_data(0x01) + body, Link::kWifi));
  EXPECT_FALSE(finds_tcp(qos_data(0x41) + body, Link::kWifi));

  const Frame radiotap_with_padding = big_endian(0x0000'0900'0200'0000, 8) + big_endian(0x20, 1);
  EXPECT_TRUE(finds_tcp(radiotap_with_padding + qos_data(0x01) + "__" + body, Link::kRadiotap));
}

TEST(Links, NameTheTwoEnds) {
  const auto ends = [](const Frame& frame, Link link) {
    const auto [source, destination] = mac_addresses(
        {.bytes = {reinterpret_cast<const uint8_t*>(frame.data()), frame.size()}, .link = link});
    return std::pair(source.value_or(0), destination.value_or(0));
  };
  EXPECT_THAT(ends(ethernet(kTypeIpv4, 0xa1b2c3d4e5f6), Link::kEthernet),
              testing::Pair(0xa1b2c3d4e5f6, 2));
  const Frame addresses = big_endian(1, 6) + big_endian(2, 6) + big_endian(3, 6) + Frame(10, 0);
  EXPECT_THAT(ends(big_endian(0x08010000, 4) + addresses, Link::kWifi), testing::Pair(2, 3));
  EXPECT_THAT(ends(big_endian(0x08020000, 4) + addresses, Link::kWifi), testing::Pair(3, 1));
  EXPECT_THAT(ends(kWebOverIpv4, Link::kRawIp), testing::Pair(0, 0));
}

TEST(Fields, AreFoundAsUsersAndExportersSpellThem) {
  EXPECT_EQ(find_field("TCP_srcport"), &kFields[kTcpSrcport]);
  EXPECT_EQ(find_field("ip_hdr_len"), &kFields[kIpHdrLen]);
  EXPECT_EQ(find_field("duration"), nullptr);
  EXPECT_EQ(parse_fields("iisy, flow,frame.len,").size(), 18);
  EXPECT_THAT(expand_fields("Flow Duration, ip_ttl"),
              testing::ElementsAre("Flow Duration", "ip_ttl"));
  EXPECT_THAT([] { parse_fields("tcp.scrport"); }, fails_with("did you mean tcp.srcport?"));
  EXPECT_THAT([] { parse_fields("ip.dscp"); }, fails_with("did you mean ip.dsfield.dscp?"));
  EXPECT_THAT([] { parse_fields("ip.ttl ip.len"); }, fails_with("commas"));
  EXPECT_THAT([] { parse_fields(" , "); }, fails_with("empty"));
}

}  // namespace
}  // namespace offramp
