#include "packet/capture.h"

#include <random>

#include "frames/frames.h"
#include "harness/harness.h"
#include "packet/capture_writer.h"
#include "support/progress.h"

namespace offramp {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Frame> read(const std::string& file) { return frames_of(ByteSource("in.pcap", file)); }

// Without their bytes, which do not outlast the reader.
std::vector<Packet> packets_of(const std::string& file) {
  std::vector<Packet> all;
  CaptureReader reader(ByteSource("in.pcap", file));
  for (std::span<const Packet> packets; !(packets = reader.next()).empty();) {
    all.insert(all.end(), packets.begin(), packets.end());
  }
  return all;
}

// Big-endian pcapng.
std::string block(uint32_t type, std::string body) {
  body.resize((body.size() + 3) / 4 * 4);
  const std::string size = big_endian(body.size() + 12, 4);
  return big_endian(type, 4) + size + body + size;
}

const std::string kSection =
    block(0x0a0d0d0a, big_endian(0x1a2b3c4d'0001'0000, 8) + std::string(8, '\xff'));

std::string interface(Link link, const std::string& options = "") {
  return block(1, big_endian(static_cast<int>(link), 2) + std::string(6, 0) + options);
}

std::string packet(uint32_t from, uint64_t ticks, const Frame& frame) {
  const std::string size = big_endian(frame.size(), 4);
  return block(6, big_endian(from, 4) + big_endian(ticks, 8) + size + size + frame);
}

class Captures : public testing::Test {
 protected:
  Captures() {
    set_listener({.notice = [this](std::string_view text) { notices_.emplace_back(text); }});
  }
  ~Captures() override { set_listener({}); }

  std::string compressed(const std::string& program, const std::string& content) const {
    return run_program({program}, scratch_.write("plain", content)).out;
  }

  Scratch scratch_;
  std::vector<Frame> frames_ = random_frames(5000, 2);
  std::vector<std::string> notices_;
};

TEST_F(Captures, WhatIsWrittenIsReadBack) {
  frames_.emplace_back(200'000, 'x');
  CaptureReader reader(ByteSource("in.pcap", capture_of(frames_)));
  CaptureWriter writer(scratch_ / "out.pcap");
  for (std::span<const Packet> packets; !(packets = reader.next()).empty();) {
    for (const Packet& each : packets) writer.write(each);
  }
  writer.finish();
  EXPECT_EQ(frames_of(ByteSource(scratch_ / "out.pcap")), frames_);
  EXPECT_THAT(notices_, testing::IsEmpty());
  EXPECT_THAT([&] { writer.write({.link = Link::kRawIp}); }, fails_with("link types 1 and 101"));
}

TEST_F(Captures, EachPcapngInterfaceHasItsLinkAndClock) {
  const auto resolution = [](uint8_t option) { return big_endian(0x0009'0001'00 | option, 5); };
  const std::vector<Packet> packets = packets_of(
      kSection + interface(Link::kEthernet) + interface(Link::kRawIp, resolution(0x80 | 10)) +
      block(5, "statistics") + packet(0, 3, "a") + packet(1, 512, "bb") + kSection +
      interface(Link::kWifi, resolution(12)) + packet(0, 7000, "") +
      block(3, big_endian(3, 4) + "ccc"));
  using testing::_;
  using testing::FieldsAre;
  EXPECT_THAT(packets,
              ElementsAre(FieldsAre(_, 3000, 1, Link::kEthernet, 0),
                          FieldsAre(_, 500'000'000, 2, Link::kRawIp, 1),
                          FieldsAre(_, 7, 0, Link::kWifi, 0), FieldsAre(_, 0, 3, Link::kWifi, 0)));
}

TEST_F(Captures, ACutInTheLastPacketGetsANotice) {
  const std::string pcapng =
      kSection + interface(Link::kEthernet) + packet(0, 0, "first") + packet(0, 0, "second");
  for (const std::string& file : {capture_of({{"first", "second"}}), pcapng}) {
    for (size_t cut = 1; cut < 22; ++cut) {
      notices_.clear();
      EXPECT_THAT(read(file.substr(0, file.size() - cut)), ElementsAre("first"));
      EXPECT_THAT(notices_, ElementsAre(HasSubstr("in.pcap: is cut short")));
    }
  }
}

TEST_F(Captures, DamageIsNamedAndPlaced) {
  const std::string pcap = capture_of({{"first"}});
  const std::string pcapng = kSection + interface(Link::kEthernet);
  const std::pair<std::string, std::string> cases[] = {
      {"", "is empty"},
      {"a,b\n1,2\n", "is not a pcap or pcapng"},
      {pcap.substr(0, 20), "within its header"},
      {pcap + std::string(16, '\x7f'), "byte 45, after 1 packets: a packet claims 2139062143"},
      {pcap + std::string(4096, 0), "only zeros"},
      {pcapng + big_endian(6, 4) + std::string(8, '\x7f'), "past the limit"},
      {pcapng + std::string(12, 0), "impossible size 0"},
      {pcapng + packet(1, 0, "first"), "interface 1, which is not described"},
      {pcapng + block(6, std::string(12, 0) + std::string(8, 1)), "too small"},
      {pcapng + packet(0, 0, "four").replace(32, 4, "oops"), "another size"},
  };
  for (const auto& [file, cause] : cases) {
    EXPECT_THAT([&content = file] { read(content); }, fails_with(cause));
  }
}

TEST_F(Captures, AnyDamageGivesPacketsOrAnError) {
  std::string whole = kSection + interface(Link::kEthernet, big_endian(0x0009'0001'09, 5));
  for (int i = 0; i < 3; ++i) whole += packet(0, i, frames_[i]);
  const std::vector<const Field*> fields = parse_fields("iisy,flow,dns,payload");
  std::mt19937 random(3);
  int errors = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string file = trial % 2 == 0 ? whole : capture_of(std::span(frames_).first(3));
    file[random() % file.size()] = static_cast<char>(random());
    try {
      EXPECT_LT(rows_of(ByteSource("in.pcap", file), fields).size(), 20);
    } catch (const Error&) {
      ++errors;
    }
  }
  EXPECT_GT(errors, 0);
}

class Compressed : public Captures, public testing::WithParamInterface<const char*> {
  void SetUp() override { SKIP_WITHOUT(GetParam()); }
};

TEST_P(Compressed, JoinedStreamsReadAsOne) {
  const std::string file = capture_of(frames_);
  EXPECT_EQ(read(compressed(GetParam(), file.substr(0, 1001)) +
                 compressed(GetParam(), file.substr(1001))),
            frames_);
  EXPECT_THAT(notices_, testing::IsEmpty());
}

TEST_P(Compressed, ACutStreamGivesItsFirstPackets) {
  const std::string file = compressed(GetParam(), capture_of(frames_));
  const std::vector<Frame> first = read(file.substr(0, file.size() * 3 / 4));
  EXPECT_GT(first.size(), frames_.size() / 4);
  frames_.resize(first.size());
  EXPECT_EQ(first, frames_);
  EXPECT_THAT(notices_, ElementsAre(HasSubstr("is cut short")));
}

TEST_P(Compressed, ACorruptStreamIsRefused) {
  std::string file = compressed(GetParam(), capture_of(frames_));
  file.replace(file.size() / 2, 4, "oops");
  EXPECT_THAT([&] { read(file); }, fails_with("corrupt"));
}

INSTANTIATE_TEST_SUITE_P(Each, Compressed, testing::Values("gzip", "zstd"),
                         [](const auto& test) { return test.param; });

TEST_F(Captures, ABombIsRefused) {
  SKIP_WITHOUT("zstd");
  const std::string piece = compressed("zstd", std::string(size_t{8} << 20, 'x'));
  std::string bomb;
  for (int i = 0; i < 1000; ++i) bomb += piece;
  ByteSource source("bomb.zst", bomb);
  const auto drain = [&] {
    while (const size_t size = source.peek(1).size()) source.skip(size);
  };
  EXPECT_THAT(drain, fails_with("compressed bomb"));
}

}  // namespace
}  // namespace offramp
