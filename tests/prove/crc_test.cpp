#include "scan/prove/reference/crc.h"

#include "prove/generate_crc.h"
#include "prove/run_sources.h"

namespace offramp {
namespace {

using testing::HasSubstr;

const std::string kIncludes = "#include <stddef.h>\n#include <stdint.h>\n#include <string.h>\n";

TEST(Catalogue, EveryEntryGivesItsCheckValueAndFindsItself) {
  const proof::Bytes digits = {'1', '2', '3', '4', '5', '6', '7', '8', '9'};
  for (const proof::NamedCrc& entry : proof::crc_catalogue()) {
    EXPECT_EQ(entry.crc(digits), entry.check) << entry.name;
    EXPECT_EQ(find_in_catalogue(entry.crc), &entry) << entry.name;
  }
}

std::string expected_parameters(proof::Crc crc) {
  if (const proof::NamedCrc* named = find_in_catalogue(crc)) crc = named->crc;
  return fmt::format(
      "width={0} poly=0x{2:0{1}x} init=0x{3:0{1}x} refin={4} refout={5} xorout=0x{6:0{1}x}",
      crc.width, (crc.width + 3) / 4, crc.poly, crc.init, crc.refin, crc.refout, crc.xorout);
}

class Generated : public testing::TestWithParam<unsigned> {
 protected:
  static Findings run(const std::vector<GeneratedCrc>& all) {
    constexpr std::array kLevels = {"-O0", "-O1", "-O2", "-O3", "-Os"};

    Guesses guesses;
    std::string source = kIncludes;
    for (const GeneratedCrc& one : all) {
      source += one.source;
      guesses[one.function] = "crc";
    }
    return run_sources({source}, guesses, kLevels[GetParam()]);
  }
};

TEST_P(Generated, CrcsAreProvenWithTheirParameters) {
  std::vector<GeneratedCrc> all;
  for (unsigned i = 0; i < 40; ++i) all.push_back(generate_crc(40 * GetParam() + i));
  const Findings found = run(all);
  for (const GeneratedCrc& one : all) {
    const Finding& finding = found.at(one.function);
    EXPECT_TRUE(finding.proven) << summary(finding);
    EXPECT_THAT(parameters_text(finding), testing::StartsWith(expected_parameters(one.crc)))
        << one.function;
  }
}

TEST_P(Generated, DamagedCrcsAreNeverProven) {
  constexpr std::array kDamages = {Damage::kTableEntry, Damage::kOneLength, Damage::kOneMessage,
                                   Damage::kOneState, Damage::kOnePosition};
  std::vector<GeneratedCrc> all;
  for (unsigned i = 0; i < 20; ++i)
    all.push_back(generate_crc(1000 + 20 * GetParam() + i, kDamages[i % 5]));
  const Findings found = run(all);
  for (size_t i = 0; i < all.size(); ++i) {
    const Finding& finding = found.at(all[i].function);
    EXPECT_FALSE(finding.proven) << summary(finding);
    EXPECT_GT(finding.confidence, 0) << summary(finding);
    if (kDamages[i % 5] == Damage::kTableEntry) {
      EXPECT_TRUE(finding.near_miss) << all[i].source;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Levels, Generated, testing::Range(0U, 5U));

class Written : public testing::TestWithParam<const char*> {};

TEST_P(Written, CrcsInUnusualFormsAreProven) {
  const std::map<std::string, std::string> names = {
      {"chained", "CRC-32/ISO-HDLC"},       {"without_table", "CRC-16/IBM-3740"},
      {"one_byte", "CRC-16/ARC"},           {"two_tables", "CRC-16/MODBUS"},
      {"augmented", "CRC-16/SPI-FUJITSU"},  {"by_bit_index", "CRC-15/CAN"},
      {"into_bytes", "CRC-24/OPENPGP"},     {"duff", "CRC-8/SMBUS"},
      {"table_in_context", "CRC-32/ISCSI"}, {"table_on_stack", "CRC-32/BZIP2"},
      {"five_bytes", "CRC-8/MAXIM-DOW"},    {"instruction", "CRC-32/ISCSI"}};
  Guesses guesses;
  for (const auto& [function, name] : names) guesses[function] = "hash";
  for (const auto& [function, finding] : run_sources({program("crcs.c")}, guesses, GetParam())) {
    EXPECT_TRUE(finding.proven) << summary(finding);
    EXPECT_EQ(finding.algorithm, "crc");
    EXPECT_THAT(parameters_text(finding), testing::EndsWith("name=" + names.at(function)))
        << function;
  }
}

TEST_P(Written, CrcsThatDependOnMoreThanTheirDataAreNotProven) {
  const Guesses guesses = {{"counts_calls", "crc"},      {"has_a_switch", "crc"},
                           {"minds_the_address", "crc"}, {"narrow_counter", "crc"},
                           {"minds_the_total", "crc"},   {"beyond_4_gib", "crc"},
                           {"has_a_flag", "crc"}};
  for (const auto& [function, finding] :
       run_sources({program("almost_crcs.c")}, guesses, GetParam())) {
    EXPECT_FALSE(finding.proven) << summary(finding);
    EXPECT_TRUE(finding.tested || finding.near_miss) << summary(finding);
  }
}

INSTANTIATE_TEST_SUITE_P(Levels, Written, testing::Values("-O0", "-O1", "-O2"));

TEST(Crc, ANearMissComesWithAnInputThatShowsIt) {
  const std::string source =
      changed(program("crcs.c"), "table[n] = c;", "table[n] = c ^ (n == 0x4d);");
  const Finding finding = run_sources({source}, {{"chained", "crc"}}).at("chained");
  ASSERT_TRUE(finding.near_miss);
  EXPECT_FALSE(finding.tested);
  EXPECT_THAT(finding.near_miss->reason, HasSubstr("where CRC-32/ISO-HDLC gives"));
  EXPECT_THAT(finding.near_miss->reason, HasSubstr("a table that it reads is not linear"));
}

TEST(Crc, APolynomialATableOrTheStateMayLieOutsideTheFunction) {
  const std::map<std::string, std::string> expected = {
      {"any_polynomial", "refin=false refout=false"},
      {"any_settings", "refin=false refout=false"},
      {"any_table", "refin=true refout=true"},
      {"in_a_variable",
       "width=8 poly=0x9b init=0xff refin=false refout=false xorout=0x00 name=CRC-8/CDMA2000"},
      {"in_network_order",
       "width=16 poly=0x1021 init=0x0000 refin=false refout=false xorout=0x0000 "
       "name=CRC-16/XMODEM"}};
  Guesses guesses;
  for (const auto& [function, parameters] : expected) guesses[function] = "crc";
  for (const auto& [function, finding] : run_sources({program("odd_crcs.c")}, guesses, "-O0")) {
    EXPECT_TRUE(finding.tested) << summary(finding);
    EXPECT_EQ(finding.proven, function == "in_network_order") << function;
    EXPECT_EQ(parameters_text(finding), expected.at(function));
  }
}

TEST(Crc, AMereCallerIsNotTested) {
  const Findings found =
      run_sources({program("odd_crcs.c")}, {{"make_frame", "crc"}}, "-O0", Role::kWrapper);
  EXPECT_FALSE(found.at("make_frame").tested) << summary(found.at("make_frame"));
}

TEST(Crc, ATableAndItsFillerMayBeInAnotherFile) {
  const std::string user = kIncludes + R"(
    extern uint8_t table[256];
    uint8_t f(const uint8_t *p, size_t n) { uint8_t c = 0; while (n--) c = table[c ^ *p++]; return c; })";
  const std::string owner = kIncludes + R"(
    uint8_t table[256];
    void fill(int poly) {
      for (int n = 0; n < 256; n++) {
        uint8_t c = n;
        for (int k = 0; k < 8; k++) c = c << 1 ^ (c & 0x80 ? poly : 0);
        table[n] = c;
      }
    }
    int main(int argc, char **argv) { fill(0xd5); return argv[1][0]; })";
  const Finding finding = run_sources({user, owner}, {{"f", "crc"}}, "-O0").at("f");
  EXPECT_TRUE(finding.proven) << summary(finding);
  EXPECT_THAT(parameters_text(finding), HasSubstr("CRC-8/DVB-S2"));
}

TEST(Crc, CppContainersAndClassesAreUnderstood) {
  const std::string source = R"(
    #include <cstdint>
    #include <string>
    #include <vector>
    template <typename Bytes> static uint16_t crc(const Bytes& bytes) {
      uint16_t c = 0;
      for (uint8_t byte : bytes) {
        c ^= byte << 8;
        for (int k = 0; k < 8; k++) c = c & 0x8000 ? c << 1 ^ 0x1021 : c << 1;
      }
      return c;
    }
    extern "C" uint16_t of_vector(const std::vector<uint8_t>& bytes) { return crc(bytes); }
    extern "C" uint16_t of_string(const std::string& bytes) { return crc(bytes); })";
  for (const auto& [function, finding] :
       run_sources({source}, {{"of_vector", "crc"}, {"of_string", "crc"}})) {
    EXPECT_TRUE(finding.proven) << summary(finding);
    EXPECT_THAT(parameters_text(finding), HasSubstr("CRC-16/XMODEM"));
  }
}

}  // namespace
}  // namespace offramp
