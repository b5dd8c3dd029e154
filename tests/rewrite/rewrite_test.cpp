// As a user would: rewrite, apply the patch, and run the tests that it adds.

#include "harness/harness.h"

namespace offramp {
namespace {

using testing::HasSubstr;

class Rewriting : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT("git"); }

  std::string add(const std::string& name) {
    const std::string text = read_file(source_path("tests/prove/programs") / name);
    scratch_.write(name, text);
    return text;
  }

  Outcome shell(const std::string& command) {
    return run_program({"sh", "-c", "cd \"$0\" && " + command, scratch_.path()});
  }

  // Returns what the command said of the functions that it left.
  std::string apply(const std::string& backend) {
    const Outcome rewritten = run_offramp({"rewrite", scratch_.path(), "--to", backend});
    EXPECT_EQ(rewritten.status, 0) << rewritten.err;
    EXPECT_FALSE(exists(scratch_ / "offramp/test_" += backend + ".sh"));
    scratch_.write("patch", rewritten.out);
    const Outcome applied = shell("git apply patch");
    EXPECT_EQ(applied.status, 0) << applied.err;
    return rewritten.err;
  }

  void expect_replaced(const std::string& command, const std::vector<std::string>& functions) {
    const Outcome tested = shell(command);
    EXPECT_EQ(tested.status, 0) << tested.out << tested.err;
    for (const std::string& function : functions)
      EXPECT_THAT(tested.out, HasSubstr("ok " + function + "; 64 bytes"));
  }

  Scratch scratch_;
};

#define SKIP_WITHOUT_LIBRARY(name) \
  if (shell("pkg-config --exists " name).status != 0) GTEST_SKIP() << name " is not installed"

// A bitwise CRC for each of ISA-L's engines, with odd values at both ends.
std::string crc_source(const std::string& name, unsigned width, const char* poly, bool reflected) {
  return fmt::format(
      "uint{1}_t {0}(uint{1}_t c, const uint8_t *p, size_t n) {{\n  c ^= 0x1234;\n"
      "  while (n--) {{\n    c ^= (uint{1}_t)*p++ << {3};\n"
      "    for (int k = 0; k < 8; k++) c = c {4} 1 ^ (c >> {5} & 1 ? {2} : 0);\n  }}\n  return c ^ "
      "0x4321;\n}}\n",
      name, width, poly, reflected ? 0 : width - 8, reflected ? ">>" : "<<",
      reflected ? 0 : width - 1);
}

TEST_F(Rewriting, IsalTakesItsCrcsAndTheRestAreLeftWithAReason) {
  SKIP_WITHOUT_LIBRARY("libisal");
  add("crcs.c");
  add("sums.c");
  scratch_.write("engines.c", "#include <stddef.h>\n#include <stdint.h>\n" +
                                  crc_source("dif", 16, "0x8bb7", false) +
                                  crc_source("ecma", 64, "0x42f0e1eba9ea3693", false) +
                                  crc_source("xz", 64, "0xc96c5795d7870f42", true) +
                                  crc_source("iso", 64, "0x1b", false) +
                                  crc_source("go", 64, "0xd800000000000000", true) +
                                  crc_source("jones", 64, "0xad93d23594c935a9", false) +
                                  crc_source("senoj", 64, "0x95ac9329ac4bc9b5", true));
  const std::string said = apply("isal");
  EXPECT_THAT(said, HasSubstr("left without_table: ISA-L has no 16-bit CRC of polynomial 0x1021"));
  EXPECT_THAT(said, HasSubstr("left fnv: ISA-L does not offer it"));
  expect_replaced("sh offramp/test_isal.sh", {"chained", "table_on_stack", "instruction", "adler",
                                              "dif", "ecma", "xz", "iso", "go", "jones", "senoj"});
  EXPECT_EQ(shell("cc -DOFFRAMP_ORIGINAL -w -c crcs.c && ! nm crcs.o | grep crc32_").status, 0);

  // The added test must be able to fail.
  EXPECT_THAT(shell("sed -i 's/0x4321u/0x4322u/' engines.c; sh offramp/test_isal.sh").out,
              HasSubstr("FAILED dif"));
}

TEST_F(Rewriting, OpensslTakesCiphersAndDigests) {
  add("crypto.c");
  apply("openssl");
  expect_replaced("sh offramp/test_openssl.sh",
                  {"aes_block", "aes_cbc", "aes_ctr", "chacha", "sha1_block", "sha1", "hmac"});
  const Outcome strict = shell("cc -Wall -Wextra -Wno-parentheses -Werror -c crypto.c");
  EXPECT_EQ(strict.status, 0) << strict.err;
}

TEST_F(Rewriting, DpdkUsesItsSoftwareDeviceAndFallsBackWithoutOne) {
  SKIP_WITHOUT_LIBRARY("libdpdk");
  add("crypto.c");
  apply("dpdk");
  expect_replaced(
      "sh offramp/test_dpdk.sh -l 0 --no-huge --no-pci --no-shconf --no-telemetry -m 128 --vdev "
      "crypto_openssl",
      {"aes_block", "aes_cbc", "aes_ctr", "sha1", "hmac"});
  const Outcome strict = shell("cc -Werror $(pkg-config --cflags libdpdk) -c crypto.c");
  EXPECT_EQ(strict.status, 0) << strict.err;
  const Outcome alone = shell("sh offramp/test_dpdk.sh");
  EXPECT_EQ(alone.status, 0) << alone.err;
  EXPECT_THAT(alone.out, HasSubstr("ok aes_cbc: only the original ran"));
}

TEST_F(Rewriting, TheTestKeepsWithinTheOriginalsBuffersAndFindsItsHeaders) {
  const std::string text = add("crypto.c") + R"(
    #include "limits_of_ours.h"
    void copies(const uint8_t *data, size_t length, uint8_t *digest) {
      uint8_t copy[MOST];
      sha1(memcpy(copy, data, length), length, digest);
    }
    void refuses(const uint8_t *data, size_t length, uint8_t *digest) {
      if (length <= MOST) sha1(data, length, digest);
    })";
  scratch_.write("crypto.c", text);
  create_directory(scratch_ / "include");
  scratch_.write("include/limits_of_ours.h", "#define MOST 0x300\n");
  apply("openssl");
  expect_replaced("sh offramp/test_openssl.sh", {"copies", "refuses"});
  EXPECT_EQ(shell("grep -c 'offramp_takes(data, length, 1, 0x300)' crypto.c").out, "2\n");
}

TEST_F(Rewriting, ANearMissIsLeftAndNoFileChanges) {
  std::string text = add("crcs.c");
  text.resize(text.find("uint16_t without_table"));
  text.replace(text.find("table[n] = c;"), 13, "table[n] = c ^ (n == 9);");
  scratch_.write("crcs.c", text);
  const Outcome outcome = run_offramp({"rewrite", scratch_.path(), "--to", "isal"});
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("left chained: it is a near miss"));
  EXPECT_EQ(shell("ls").out, "crcs.c\n");
  EXPECT_EQ(read_file(scratch_ / "crcs.c"), text);
}

TEST_F(Rewriting, AFunctionWithTheLibrarysNameIsLeft) {
  scratch_.write("a.c", "#include <stddef.h>\n#include <stdint.h>\n" +
                            crc_source("crc16_t10dif", 16, "0x8bb7", false));
  EXPECT_THAT(run_offramp({"rewrite", scratch_.path(), "--to", "isal"}).err,
              HasSubstr("rename it"));
}

TEST_F(Rewriting, TheBackEndMustBeNamed) {
  const Outcome outcome = run_offramp({"rewrite", scratch_.path()});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("--to isal"));
}

}  // namespace
}  // namespace offramp
