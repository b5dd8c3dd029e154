#include "findings/advice.h"
#include "findings/algorithms.h"
#include "findings/profile.h"
#include "harness/harness.h"

namespace offramp {
namespace {

using namespace std::string_literals;

Card card(const std::string& name) {
  return read_card(source_path("data/cards") / (name + ".json"));
}

Takes takes(const std::string& name, const std::string& algorithm,
            const Parameters& parameters = {}) {
  const Finding finding{.algorithm = algorithm, .parameters = parameters};
  return advise(card(name), finding, finding).takes;
}

TEST(Advice, FollowsACrcsParameters) {
  EXPECT_EQ(takes("agilio", "crc", {{"width", 32}, {"poly", "0x1EDC6F41"s}}), Takes::kYes);
  EXPECT_EQ(takes("agilio", "crc", {{"width", 32}, {"poly", "0x4c11db7"s}}), Takes::kYes);
  EXPECT_EQ(takes("agilio", "crc", {{"width", 16}, {"poly", "0x8005"s}}), Takes::kNo);
  EXPECT_EQ(takes("agilio", "crc"), Takes::kUnknown);
}

TEST(Advice, FollowsACiphersMode) {
  EXPECT_EQ(takes("pensando", "aes", {{"mode", "GCM"s}}), Takes::kYes);
  EXPECT_EQ(takes("pensando", "aes", {{"mode", "CBC"s}}), Takes::kNo);
  EXPECT_EQ(takes("agilio", "aes", {{"mode", "CBC"s}}), Takes::kUnknown);
}

TEST(Advice, TellsUnknownFromNo) {
  EXPECT_EQ(takes("bluefield-3", "sha2"), Takes::kNo);
  EXPECT_EQ(takes("ipu-e2100", "sha2"), Takes::kUnknown);
}

TEST(Advice, NoCardTakesANearMiss) {
  const Finding finding{.algorithm = "sha1", .near_miss = NearMiss{"79 rounds"}};
  EXPECT_EQ(advise(card("quickassist"), finding, finding).takes, Takes::kNo);
}

Scan block_cipher_in(const std::string& mode) {
  return {{{.function = "block", .algorithm = "aes", .symbol = {0, "a"}, .core = {0, "a"}},
           {.function = "Mode::run",
            .algorithm = "aes",
            .parameters = {{"mode", mode}},
            .symbol = {0, "b"},
            .core = {0, "a"}}}};
}

TEST(Advice, JudgesABlockCipherByTheModesThatUseIt) {
  const Scan chained = block_cipher_in("CBC");
  const Scan galois = block_cipher_in("GCM");
  EXPECT_EQ(advise(card("pensando"), groups_of(chained)[0]).takes, Takes::kNo);
  EXPECT_EQ(advise(card("pensando"), groups_of(galois)[0]).takes, Takes::kYes);
  EXPECT_TRUE(advise_protocols(card("octeon-10"), groups_of(chained)).empty());
  EXPECT_EQ(advise_protocols(card("octeon-10"), groups_of(galois)).back().protocol, "MACsec");
}

TEST(Cards, NameKnownClassesWithASourceAndAnApi) {
  for (const auto& file : std::filesystem::directory_iterator(source_path("data/cards"))) {
    for (const Accelerator& engine : read_card(file).engines) {
      EXPECT_NE(family_of(engine.algorithm), Family::kOther) << file;
      EXPECT_NE(engine.source, "") << file;
      EXPECT_EQ(engine.api.empty(), engine.absent) << file;
    }
  }
  const Scratch scratch;
  EXPECT_THAT([&] { read_card(scratch.write("mine.json", "{}")); },
              fails_with("`title` is missing"));
}

TEST(Profile, AddsOwnTimesAcrossClonesAndLocales) {
  const Scratch scratch;
  Scan scan = block_cipher_in("CBC");
  apply_profile(
      scratch.write(
          "perf.txt",
          "  10,50%  a  a  [.] block.isra.0\r\n   2.00%  a  a  [.] block\r\n"
          "   5.00%  a  a  [.] Mode::run(char*, int)\r\n  9.00%  a  [kernel]  [k] block\r\n"),
      scan);
  EXPECT_DOUBLE_EQ(*groups_of(scan)[0].cpu_share, 0.175);
}

TEST(Profile, DoesNotCountACalleeTwice) {
  const Scratch scratch;
  Scan scan = block_cipher_in("CBC");
  apply_profile(
      scratch.write("perf.txt",
                    "  60.00%  5.00%  a  a  [.] Mode::run\n      |\n      --55.00%--block\n"
                    "  55.00%  55.00%  a  a  [.] block\n"),
      scan);
  EXPECT_DOUBLE_EQ(*groups_of(scan)[0].cpu_share, 0.6);
}

}  // namespace
}  // namespace offramp
