#include "dataset/number.h"

#include <cmath>
#include <random>

#include "harness/harness.h"

namespace offramp {
namespace {

using testing::IsNan;
using testing::Optional;

TEST(Number, ReadsTheUsualSpellings) {
  const std::pair<const char*, double> cases[] = {
      {"12", 12},         {"-0.25", -0.25},       {"+3", 3},       {"1.5E+3", 1500},
      {"0x1F", 31},       {"1,234.5", 1234.5},    {"1 234", 1234}, {"1'234'567", 1234567},
      {"TRUE", 1},        {"Infinity", HUGE_VAL}, {"7 ", 7},       {"-1,000", -1000},
      {"\u22122.5", -2.5}};
  for (const auto& [text, value] : cases) {
    EXPECT_EQ(parse_number(text, DecimalMark::kPoint), value) << text;
  }
  EXPECT_EQ(parse_number("1.234,5", DecimalMark::kComma), 1234.5);
  for (const char* text : {"", "NaN", "n/a", "?"}) {
    EXPECT_THAT(parse_number(text, DecimalMark::kPoint), Optional(IsNan())) << text;
  }
  for (const char* text : {"12a", "1,23", "0x", "1.2.3", "#DIV/0!", "0,123", "--1", "12 kB"}) {
    EXPECT_EQ(parse_number(text, DecimalMark::kPoint), std::nullopt) << text;
  }
}

TEST(Number, DoesNotGuessTheDecimalMark) {
  EXPECT_EQ(parse_number("1,234", DecimalMark::kUnknown), std::nullopt);
  EXPECT_EQ(parse_number("1.234", DecimalMark::kUnknown), std::nullopt);
  EXPECT_EQ(parse_number("1,25", DecimalMark::kUnknown), 1.25);
  EXPECT_EQ(parse_number("0.234", DecimalMark::kUnknown), 0.234);
}

std::optional<double> field(std::string_view cell, FieldId id,
                            DecimalMark mark = DecimalMark::kUnknown) {
  return parse_field(cell, kFields[id], mark);
}

TEST(Number, AFieldsMarksFollowTheTables) {
  EXPECT_EQ(field("60.000", kFrameLen, DecimalMark::kPoint), 60);
  EXPECT_EQ(field("60,000", kFrameLen, DecimalMark::kComma), 60);
  EXPECT_EQ(field("53.000", kUdpDstport, DecimalMark::kPoint), 53);
  EXPECT_EQ(field("1,000", kFrameLen, DecimalMark::kPoint), 1000);
  EXPECT_EQ(field("2.048", kEthType), 2048);
  EXPECT_EQ(field("60.000", kFrameLen), std::nullopt);
}

TEST(Number, ReadsFieldsAsTSharkWritesThem) {
  EXPECT_EQ(field("", kTcpSrcport), 0);
  EXPECT_EQ(field("0x0012", kTcpFlags), 18);
  EXPECT_EQ(field("1,17", kIpProto), 1);
  EXPECT_EQ(field("1;17", kIpProto), 1);
  EXPECT_EQ(field("'0x888e'", kEthType), 0x888e);
  EXPECT_EQ(field("0x00,0x02", kIpFlags), 0);
  EXPECT_EQ(field("10.0.0.1", kIpSrc), 0x0a000001);
  EXPECT_EQ(field("1,514", kFrameLen), 1514);
  EXPECT_EQ(field("60.000", kIpTtl), 60);
  EXPECT_EQ(field("53,443", kUdpSrcport), std::nullopt);
  EXPECT_EQ(field("0x4000", kIpFlags), std::nullopt);
}

TEST(Number, ShortIntegersAgreeWithTheLibrary) {
  std::mt19937 random(1);
  for (int i = 0; i < 20000; ++i) {
    std::string text(16, '0');
    for (char& c : text) c = static_cast<char>(random() % 16 == 0 ? random() : '0' + random() % 10);
    const std::string_view cell(text.data(), random() % 10);
    std::optional<uint32_t> expected;
    if (!cell.empty() && cell.size() <= 8 && cell.find_first_not_of("0123456789") == cell.npos) {
      expected = std::stoul(std::string(cell));
    }
    ASSERT_EQ(parse_short_integer(cell), expected) << cell;
  }
}

TEST(MacAddress, ReadsTheUsualSpellings) {
  for (const char* text :
       {"aa:bb:cc:0d:0e:0f", "AA-BB-CC-0D-0E-0F", "aabb.cc0d.0e0f", "AABBCC0D0E0F",
        "aa:bb:cc:d:e:f", "aabbcc-0d0e0f", "aa bb cc 0d 0e 0f"}) {
    EXPECT_EQ(parse_mac(text), 0xaabbcc0d0e0f) << text;
  }
  for (const char* text :
       {"", "aa:bb:cc:0d:0e", "aa:bb:cc:0d:0e:0g", "10.0.0.1", "aa:bb:cc:0d:0e:"}) {
    EXPECT_EQ(parse_mac(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace offramp
