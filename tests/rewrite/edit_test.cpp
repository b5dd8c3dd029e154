#include "harness/harness.h"
#include "scan/rewrite/definition.h"
#include "scan/rewrite/diff.h"

namespace offramp::rewriting {
namespace {

using testing::ElementsAre;

TEST(Definition, ParametersAreNamedInEveryStyleOfHeading) {
  for (const char* heading :
       {"int f(const char *data, int n) ", "int f(data, n)\n  char *data; /* { */\n  int n;\n",
        "int f(char data[N * (2 + 1)], // a, b\n int n __attribute__((x, y)))",
        "int f(char *, int); int f(const char *data, int n = g(1, 2)) noexcept"}) {
    const std::string text = std::string(heading) + "{\n\treturn 0;\n}";
    const Definition definition = find_definition(text, "f", 1);
    EXPECT_THAT(definition.parameters, ElementsAre("data", "n")) << heading;
    EXPECT_EQ(text.substr(definition.body), "\treturn 0;\n}");
    EXPECT_EQ(definition.indent, "\t");
  }
}

TEST(Definition, TheIncludeGoesWhereItIsCompiledAndOutsideBraces) {
  const std::string before = "#ifndef GUARD\n#include <a.h> /* two\nlines */\n";
  const std::string after =
      "#if X\n#include <b.h>\n#endif\nint t[] = {\n#include \"t\"\n};\nint f(int x) { return x; "
      "}\n";
  EXPECT_EQ(find_definition(before + after, "f", 10).include, before.size());
}

TEST(Definition, WhatCannotBeEditedSafelyIsLeft) {
  for (const char* text :
       {"DEFINE(f)", "int PREFIX(f)(int x) {}", "constexpr int f(int x) { return x; }",
        "int f(int& x) { return x; }", "int f(\n#if A\nint x\n#endif\n) { return 0; }"}) {
    EXPECT_THROW(find_definition(text, "f", 1), Left) << text;
  }
}

TEST(Diff, GitAppliesItToFilesAsUsersSaveThem) {
  SKIP_WITHOUT("git");
  const std::string far = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
  const std::vector<std::tuple<std::string, Insertions, std::string>> cases = {
      {"a\nb\n", {{0, "x\n"}, {2, "y\n"}}, "x\na\ny\nb\n"},
      {"a\r\n{b}\r\n", {{4, "\nx\n"}}, "a\r\n{\r\nx\r\nb}\r\n"},
      {"a\n{b}", {{3, "\nx\n"}}, "a\n{\nx\nb}"},
      {"\xef\xbb\xbf\xe9\n", {{3, "x\n"}}, "\xef\xbb\xbfx\n\xe9\n"},
      {far + far,
       {{2, "x\n"}, {34, "y\n"}},
       "1\nx\n" + far.substr(2) + far.substr(0, 16) + "y\n9\n"}};
  for (const auto& [before, insertions, after] : cases) {
    const Scratch scratch;
    scratch.write("a file.c", before);
    const Path patch = scratch.write("patch", diff_of_insertions("a file.c", before, insertions) +
                                                  diff_of_new_file("new/one.h", "n\n"));
    const Outcome applied = run_program({"git", "-C", scratch.path(), "apply", patch});
    EXPECT_EQ(applied.status, 0) << applied.err << read_file(patch);
    EXPECT_EQ(read_file(scratch / "a file.c"), after);
    EXPECT_EQ(read_file(scratch / "new/one.h"), "n\n");
  }
}

}  // namespace
}  // namespace offramp::rewriting
