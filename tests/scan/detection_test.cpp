#include <random>

#include "scan/detect/graph.h"
#include "scan/evidence/tables.h"
#include "scan/ir/compile.h"
#include "scan_fixture.h"

namespace offramp {
namespace {

using Detection = ScanTest;

class Disguised : public ScanTest, public testing::WithParamInterface<const char*> {};

TEST_P(Disguised, GetsItsClassWithoutBeingRun) {
  const Path file = source_path("tests/scan/disguised") / GetParam();
  std::map<size_t, std::string> expected;
  const std::vector<std::string> lines = lines_of(read_file(file));
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].starts_with("// is: ") && lines[i] != "// is: none")
      expected[i + 2] = lines[i].substr(7);
  }
  const Json report = scan_json({file, "--no-run"});
  std::map<size_t, std::string> found;
  for (const Json& finding : report["findings"]) {
    found[finding["line"]] = finding["class"];
    EXPECT_FALSE(finding["evidence"].empty());
  }
  EXPECT_EQ(found, expected);
}

INSTANTIATE_TEST_SUITE_P(, Disguised,
                         testing::Values("sums.c", "secrets.cpp", "searches.c", "scattered.c",
                                         "humble.c", "layered.c", "folds.c", "numbers.c",
                                         "coders.c", "matchers.c", "tables.cpp", "links.c"));

TEST_F(Detection, FindsTheGatewaysAlgorithmsAndNoMereCaller) {
  const Json report = scan_json({gateway});
  const Classes expected = {
      {"expand_key", "aes"},      {"mix_columns", "aes"},    {"encrypt_block", "aes"},
      {"encrypt_chained", "aes"}, {"absorb", "sha2"},        {"digest", "sha2"},
      {"authenticate", "hmac"},   {"is_allowed", "ternary"}, {"next_hop", "lpm"},
      {"header_sum", "checksum"}, {"frame_check", "crc"},    {"console_check", "crc"}};
  Classes found = classes_in(report);
  found.erase("twice");  // One step of AES's arithmetic: either answer is fair.
  EXPECT_EQ(found, expected);
  EXPECT_EQ(finding_in(report, "encrypt_chained")["core"], "encrypt_block");
}

std::vector<uint64_t> crc_table(uint64_t polynomial, unsigned width, bool reflected) {
  std::vector<uint64_t> table;
  for (uint64_t byte = 0; byte < 256; ++byte) {
    uint64_t value = reflected ? byte : byte << (width - 8);
    for (int bit = 0; bit < 8; ++bit) {
      const bool falls_off = ((reflected ? value : value >> (width - 1)) & 1) != 0;
      value = (reflected ? value >> 1 : value << 1) ^ (falls_off ? polynomial : 0);
    }
    table.push_back(value & ~uint64_t{0} >> (64 - width));
  }
  return table;
}

TEST_F(Detection, FollowsATableIntoAnotherFile) {
  project.write("table.c", fmt::format("const unsigned short t[] = {{{}}};",
                                       fmt::join(crc_table(0x8bb7, 16, false), ",")));
  project.write("a.c",
                "extern const unsigned short t[];\n"
                "unsigned short f(const unsigned char* p, int n) {\n"
                "  unsigned short c = 0; while (n--) c = c << 8 ^ t[c >> 8 ^ *p++]; return c; }");
  const Json report = scan_json({project.path(), "--no-run"});
  EXPECT_EQ(classes_in(report), one_crc);
  EXPECT_THAT(report["findings"][0]["evidence"].dump(), HasSubstr("0x8bb7"));
}

TEST_F(Detection, KnowsRotationsThatAnotherFileDoes) {
  project.write("turn.c", "unsigned r(unsigned x, int n) { return x << n | x >> (32 - n); }");
  project.write("a.c", R"(unsigned r(unsigned, int);
    void f(unsigned* a, unsigned* b, unsigned* c, unsigned* d) {
      *d = r(*d ^ (*a += *b), 16), *b = r(*b ^ (*c += *d), 12);
      *d = r(*d ^ (*a += *b), 8), *b = r(*b ^ (*c += *d), 7);
    })");
  EXPECT_EQ(classes_in(scan_json({project.path(), "--no-run"})), (Classes{{"f", "chacha"}}));
}

TEST_F(Detection, ReportsTheUserOfAnIntrinsicAndNotTheCompilersHeader) {
  project.write("a.c", R"(#include <immintrin.h>
    __attribute__((target("aes"))) __m128i f(__m128i block, const __m128i* keys) {
      for (int i = 1; i < 10; i++) block = _mm_aesenc_si128(block, keys[i]);
      return _mm_aesenclast_si128(block, keys[10]);
    })");
  EXPECT_EQ(classes_in(scan_json({project.path(), "--no-run"})), (Classes{{"f", "aes"}}));
}

TEST_F(Detection, MotifsFollowTheCodeAndNotItsNames) {
  const auto motifs_of = [&](const char* file, const std::string& code) {
    const CallGraph graph(compile({{project.write(file, code)}}).project);
    return graph[0].facts->motifs;
  };
  const char* const search =
      "struct {0} {{ {1} struct {0}* next; int {2}; }};"
      "int {0}(struct {0}* p, int x) {{ while (p && p->{2} {3} x) p = p->next; return p != 0; }}";
  const auto variant = [&](auto... words) { return fmt::format(fmt::runtime(search), words...); };
  const Motifs first = motifs_of("a.c", variant("route", "long a;", "prefix", "!="));
  EXPECT_EQ(motifs_of("b.c", variant("cake", "char a[40];", "icing", "!=")), first);
  EXPECT_NE(motifs_of("c.c", variant("route", "long a;", "prefix", "<")), first);
}

TEST_F(Detection, MessagesAndAssertionsLeaveNoTrace) {
  const auto facts_of = [&](const char* file, const char* aside) {
    const std::string code = fmt::format(R"(#include <assert.h>
      extern int module;
      int is_enabled(int*, int); void say(int, const char*, ...); const char* spell(unsigned);
      int weigh(unsigned); int reload(void);
      int f(const unsigned* items, int n) {{
        int total = reload();
        for (int i = 0; i < n; i++) {{ {} total += weigh(items[i]); }}
        return total;
      }})",
                                         aside);
    return *CallGraph(compile({{project.write(file, code)}}).project)[0].facts;
  };
  const FunctionFacts quiet = facts_of("a.c", "");
  const FunctionFacts chatty = facts_of("b.c", R"(assert(items[i] != 7);
    if (is_enabled(&module, 3)) say(__LINE__, "at %s", spell(items[i]));)");
  EXPECT_EQ(chatty.motifs, quiet.motifs);
  EXPECT_THAT(chatty.calls, testing::ElementsAre(testing::Field(&Call::callee, "reload"),
                                                 testing::Field(&Call::callee, "weigh")));
  EXPECT_EQ(chatty.measures[kMessages], 1);
}

TEST_F(Detection, AVerdictGoesStaleWithWhatOnlyAMessageCalls) {
  project.write("a.c", R"(int printf(const char*, ...); int step(int*);
    void f(int* state) { printf("now %d", step(state)); })");
  const auto fingerprint_with = [&](const char* step) {
    project.write("b.c", step);
    const CallGraph graph(compile({{project.path()}}).project);
    return graph[graph[0].facts->name == "f" ? 0 : 1].fingerprint;
  };
  EXPECT_NE(fingerprint_with("int step(int* s) { return ++*s; }"),
            fingerprint_with("int step(int* s) { return *s *= 3; }"));
}

TEST_F(Detection, AnInterpreterIsNoRegexForHavingWildcards) {
  std::string code = R"(int run(const char**, int);
    int glob(const char* p, const char* s) {
      if (*p == '*') return glob(p + 1, s) || (*s && glob(p, s + 1));
      return *s ? (*p == '?' || *p == *s) && glob(p + 1, s + 1) : !*p;
    })";
  std::string cases;
  for (int i = 0; i < 30; ++i) {
    code += fmt::format(
        "int op{0}(const char** w, int n) {{ return glob(w[0], w[{0}]) + run(w + 1, n - 1); }}\n",
        i);
    cases += fmt::format("case {0}: return op{0}(w, n);", i);
  }
  code += "int run(const char** w, int n) { switch (**w) {" + cases + "} return n; }";
  EXPECT_EQ(classes_in(scan_json({project.write("a.c", code), "--no-run"})),
            (Classes{{"glob", "regex"}}));
}

TEST_F(Detection, RunsWhatMayBeAPowerOrAMatcherOfWildcards) {
  const Json report = scan_json({project.write("a.c", R"(
    long times(long a, long b, long m) { return b ? (2 * times(a, b / 2, m) + b % 2 * a) % m : 0; }
    long h(long a, long n, long m) {
      if (n < 2) return n ? a % m : 1;
      const long half = h(a, n / 2, m), both = times(half, half, m);
      return n % 2 ? times(both, a, m) : both;
    }
    int g(const char* s, const char* p) {
      if (*p == '%') return g(s, p + 1) || (*s && g(s + 1, p));
      return *s ? (*p == '_' || *p == *s) && g(s + 1, p + 1) : !*p;
    })")});
  EXPECT_EQ(classes_in(report), (Classes{{"h", "rsa"}, {"g", "regex"}}));
  for (const Json& finding : report["findings"]) EXPECT_EQ(finding["tested"], true);
}

TEST_F(Detection, TestedMatchersInOneFileAreNoPartsOfEachOther) {
  const Json report = scan_json({source_path("tests/prove/programs/wildcards.c")});
  for (const char* matcher : {"recursive", "counted", "by_pieces", "one_star"}) {
    const Json finding = finding_in(report, matcher);
    EXPECT_EQ(finding["role"], "core") << matcher;
    EXPECT_THAT(finding["evidence"].dump(), testing::Not(HasSubstr("works beside"))) << matcher;
  }
}

TEST_F(Detection, CopyingAByteIntoAWordIsNoSignOfAHash) {
  const auto weight_with = [&](const char* factor) {
    const Path file = project.write(
        fmt::format("{}.c", factor),
        fmt::format("unsigned f(unsigned x, unsigned char c) {{ return x - c * {}; }}", factor));
    return weight_of(CallGraph(compile({{file}}).project)[0].clues, "hash");
  };
  EXPECT_EQ(weight_with("0x01010101u"), 0);
  EXPECT_GT(weight_with("0x2545f491u"), 0);
}

TEST_F(Detection, CountingAKeysBitsIsNoSignOfACoder) {
  const Path file = project.write("a.c", R"(
    struct node { const struct node* ways[2]; int place; char key[16]; };
    int agree(const char* one, const char* other, int from);
    const struct node* f(const struct node* at, const char* key) {
      for (int place = 0;; at = at->ways[key[place >> 4] & 1]) {
        place = agree(key, at->key, place) * 2 + 1;
        if (place < at->place) return at;
      }
    }
    int g(const unsigned char* one, const unsigned char* other, int spare) {
      for (; spare < 0; spare += 8) {
        if (*one++ != *other++) return 0;
      }
      return (*one ^ *other) >> spare == 0;
    })");
  const Project compiled = compile({{file}}).project;
  const CallGraph graph(compiled);
  for (const FunctionId id : {0, 1}) EXPECT_EQ(weight_of(graph[id].clues, "compression"), 0) << id;
}

TEST_F(Detection, WhatTheCompilerAddsIsNoFinding) {
  const Json report = scan_json({project.write("a.cpp", R"(
    struct Named { virtual ~Named(); };
    struct Sum { virtual unsigned of(const unsigned char* p, long n) = 0; };
    struct Both : Named, Sum { unsigned of(const unsigned char* p, long n) override; };
    unsigned Both::of(const unsigned char* p, long n) {
      unsigned c = ~0u;
      while (n--) {
        c ^= *p++;
        for (int k = 0; k < 8; k++) c = c & 1 ? c >> 1 ^ 0xedb88320 : c >> 1;
      }
      return ~c;
    })")});
  EXPECT_EQ(classes_in(report), (Classes{{"Both::of", "crc"}}));
}

TEST_F(Detection, ACompressorThatKeepsACrcIsNoCrc) {
  const std::string code = R"(
    struct stream { unsigned sum; };
    unsigned step(unsigned c, const unsigned char* p, long n) {
      for (c = ~c; n--; p++) {
        c ^= *p;
        for (int k = 0; k < 8; k++) c = c & 1 ? c >> 1 ^ 0xedb88320 : c >> 1;
      }
      return ~c;
    }
    long squeeze(unsigned char* out, const unsigned char* in, long n) {
      long size = 0;
      for (long at = 0; at < n;) {
        long best = 0, from = 0;
        for (long back = 1; back <= at && back < 4; back++) {
          long length = 0;
          while (at + length < n && length < 127 && in[at + length] == in[at + length - back]) length++;
          if (length > best) best = length, from = back;
        }
        if (best < 3) best = 1, from = 0;
        out[size++] = from ? best : 0;
        out[size++] = from ? from : in[at];
        at += best;
      }
      return size;
    }
    long encode(struct stream* s, unsigned char* out, const unsigned char* in, long n) {
      s->sum = step(s->sum, in, n);
      return squeeze(out, in, n);
    })";
  Classes found = classes_in(scan_json({project.write("a.c", code)}));
  EXPECT_EQ(found["step"], "crc");
  EXPECT_EQ(found["squeeze"], "compression");
  EXPECT_NE(found["encode"], "crc");
}

TEST_F(Detection, RefusesDamagedMotifs) {
  std::filesystem::copy(build_path("data/scan/model"), project / "model");
  std::filesystem::resize_file(project / "model/motifs.bin", 1000);
  const Outcome outcome = run_offramp({"scan", gateway, "--model", project / "model"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("motifs.bin: is not part of a scanner's model"));
}

TEST(Tables, ThatAreNearlyAllAlikeAreNoSBox) {
  for (const size_t odd : {0, 1, 200}) {
    Numbers table{std::vector<uint64_t>(256, 7), 8};
    table.values[odd] = 1;
    EXPECT_TRUE(clues_in_table(table).empty()) << odd;
  }
}

TEST(Tables, OfAnyCrcAreKnownAndRandomOnesAreNot) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 400; ++trial) {
    const unsigned width = 8 << trial % 4;
    const bool reflected = trial % 8 < 4;
    const uint64_t polynomial = random() >> (64 - width) | 1 | uint64_t{1} << (width - 1);
    Numbers table{crc_table(polynomial, width, reflected), width};
    EXPECT_THAT(clues_in_table(table), testing::Contains(testing::Field(&Clue::algorithm, "crc")))
        << polynomial;
    table.values[77] ^= 4;
    EXPECT_TRUE(is_linear(table.values));
    std::ranges::shuffle(table.values, random);
    EXPECT_TRUE(clues_in_table(table).empty());
  }
}

}  // namespace
}  // namespace offramp
