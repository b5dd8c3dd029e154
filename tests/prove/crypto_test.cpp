#include "prove/run_sources.h"

namespace offramp {
namespace {

using testing::HasSubstr;

class Crypto : public testing::TestWithParam<const char*> {};

TEST_P(Crypto, CiphersAndDigestsAreTestedInEachShape) {
  const std::map<std::string, std::pair<std::string, std::string>> expected = {
      {"aes_start", {"aes", "name=AES key_bits=128 direction=encrypt"}},
      {"aes_block", {"aes", "name=AES key_bits=128 direction=encrypt mode=block"}},
      {"aes_cbc", {"aes", "name=AES key_bits=128 direction=encrypt mode=CBC"}},
      {"aes_ctr", {"aes", "name=AES key_bits=128 direction=both mode=CTR"}},
      {"chacha_core", {"chacha", "name=ChaCha20 mode=block"}},
      {"chacha", {"chacha", "name=ChaCha20 key_bits=256 direction=both"}},
      {"sha1_block", {"sha1", "name=SHA-1"}},
      {"sha1_start", {"sha1", "name=SHA-1"}},
      {"sha1_add", {"sha1", "name=SHA-1"}},
      {"sha1_finish", {"sha1", "name=SHA-1"}},
      {"sha1", {"sha1", "name=SHA-1"}},
      {"hmac", {"hmac", "name=HMAC-SHA-1"}},
      {"store", {"compression", "name=deflate direction=compress framing=raw"}}};
  Guesses guesses;
  for (const auto& [function, answer] : expected) guesses[function] = answer.first;
  guesses["sha1_block"] = "md5";
  guesses["aes_cbc"] = "des";
  for (const auto& [function, finding] : run_sources({program("crypto.c")}, guesses, GetParam())) {
    EXPECT_TRUE(finding.tested) << summary(finding);
    EXPECT_FALSE(finding.proven);
    EXPECT_EQ(finding.algorithm, expected.at(function).first) << function;
    EXPECT_EQ(parameters_text(finding), expected.at(function).second) << function;
  }
}

INSTANTIATE_TEST_SUITE_P(Levels, Crypto, testing::Values("-O0", "-O2"));

struct Mistake {
  std::string function;
  std::string algorithm;
  std::string from;
  std::string to;
  std::string reason;
};

TEST(NearMiss, OneChangeToAStandardAlgorithmIsReportedWithAnInput) {
  const std::vector<Mistake> mistakes = {
      {"aes_block", "aes", "AES_ROUNDS 10", "AES_ROUNDS 9", "it takes 9 rounds"},
      {"aes_block", "aes", "sbox[0] = 0x63", "sbox[0] = 0x64", "where AES gives"},
      {"chacha", "chacha", "CHACHA_ROUNDS 20", "CHACHA_ROUNDS 12", "it takes 12 rounds"},
      {"chacha_core", "chacha", "CHACHA_ROUNDS 20", "CHACHA_ROUNDS 8", "it takes 8 rounds"},
      {"sha1_block", "sha1", "i < 80", "i < 79", "where SHA-1's compression function gives"},
      {"sha1_block", "sha1", "0x6ed9eba1", "0x6ed9ebb1",
       "where SHA-1's compression function gives"},
      {"sha1_add", "sha1", "% 64 != 56)", "% 64 != 56 || sha->length == 120)",
       "where SHA-1 gives"}};
  for (const Mistake& mistake : mistakes) {
    const std::string source = changed(program("crypto.c"), mistake.from, mistake.to);
    const Finding finding =
        run_sources({source}, {{mistake.function, mistake.algorithm}}).begin()->second;
    EXPECT_FALSE(finding.tested) << mistake.to;
    ASSERT_TRUE(finding.near_miss) << mistake.to;
    EXPECT_THAT(finding.near_miss->reason, HasSubstr(mistake.reason));
    EXPECT_NE(finding.near_miss->input, "");
  }
}

TEST(NearMiss, ARelativeWithoutTheConstantsIsRemovedInstead) {
  const std::string source = changed(program("crypto.c"), "0xca62c1d6", "0xa953fd4e");
  EXPECT_EQ(run_sources({source}, {{"sha1_block", "sha1"}}).at("sha1_block").confidence, 0);
}

}  // namespace
}  // namespace offramp
