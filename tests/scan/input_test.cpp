#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "scan_fixture.h"

namespace offramp {
namespace {

using Input = ScanTest;

TEST_F(Input, FindsHeadersAnywhereInAFolder) {
  project.write("include/lib/types.h", "#include \"width.h\"\ntypedef WIDTH word;");
  project.write("ports/unix/width.h", "#define WIDTH unsigned");
  project.write("ports/win32/width.h", "#error the wrong port");
  project.write("ports/win32/string.h", "#error hides the system's");
  project.write("src/a.c", std::string("#include <string.h>\n#include <lib/types.h>") + kCrc);
  const Json report = scan_json({project.path()});
  EXPECT_EQ(classes_in(report), one_crc);
  EXPECT_EQ(report["errors"], Json::array());
  EXPECT_EQ(report["findings"][0]["file"], (project / "src/a.c").native());
  EXPECT_EQ(report["findings"][0]["line"], 3);
}

TEST_F(Input, FillsInAConfigurationTemplate) {
  project.write("config.h.in", "#cmakedefine BROKEN\n#cmakedefine01 SMALL\ntypedef unsigned word;");
  project.write(
      "a.c",
      std::string("#include \"config.h\"\n#if defined BROKEN || SMALL\n#error\n#endif") + kCrc);
  EXPECT_EQ(scan_json({project.path()})["errors"], Json::array());
}

TEST_F(Input, GuessesWhatAMissingHeaderDefined) {
  project.write("a.c", std::string("#include \"generated.h\"\ntypedef u32 word;\nLIB_API") + kCrc);
  const Json report = scan_json({project.path()});
  EXPECT_EQ(classes_in(report), one_crc);
  EXPECT_THAT(report["errors"][0]["error"].get<std::string>(), HasSubstr("generated.h"));
}

TEST_F(Input, SwitchesOnTheOptionThatHidesAFile) {
  project.write("options.h", "#ifndef WITH_LINK\n#define WITH_LINK 0\n#endif");
  project.write("a.c", "#include \"options.h\"\n#if WITH_LINK\n" + kWholeCrc +
                           std::string(60, '\n') + "#endif\n");
  EXPECT_EQ(classes_in(scan_json({project.path()})), one_crc);
}

TEST_F(Input, ListsBrokenFilesAndScansTheRest) {
  project.write("a.c", "int g(void) { return VERSION; }\n" + kWholeCrc);
  project.write("b.c", "this is not C");
  project.write("c.cpp", "#pragma clang __debug crash\n");
  project.write("d.bc", "BC\xC0\xDE and no more");
  const Json report = scan_json({project.path()});
  EXPECT_EQ(classes_in(report), one_crc);
  ASSERT_EQ(report["errors"].size(), 4);
  EXPECT_THAT(report["errors"][0]["error"].get<std::string>(),
              HasSubstr("a.c:1:22: use of undeclared identifier 'VERSION'"));
}

TEST_F(Input, ScansUnusedStaticFunctionsAndLoneHeaders) {
  project.write("a.c", std::string("typedef unsigned word; static") + kCrc);
  project.write("b.h", std::string("typedef unsigned word; static inline") + kCrc);
  EXPECT_EQ(scan_json({project.path()})["findings"].size(), 2);
}

TEST_F(Input, NamesAGeneratedFileWhereItIsNow) {
  const Path file = project.write("a.c", std::string("#line 1 \"<stdout>\"\n") + kWholeCrc);
  EXPECT_EQ(scan_json({file})["findings"][0]["file"], file.native());
}

TEST_F(Input, LeavesStandardTypesAndSizesToTheSystem) {
  project.write("config.h.in", "#define SIZEOF_LONG @SIZEOF_LONG@\n");
  project.write("a.c", std::string("#include \"config.h\"\n#if SIZEOF_LONG >= 4\n") + kWholeCrc +
                           "\nint g(wchar_t c) { return c + 1; }\n#endif\n");
  const Json report = scan_json({project.path()});
  EXPECT_EQ(classes_in(report), one_crc);
  EXPECT_EQ(report["functions"], 2);
}

TEST_F(Input, ReportsAHeadersFunctionOnce) {
  project.write("b.h", std::string("typedef unsigned word; static inline") + kCrc);
  for (const char* name : {"a.c", "b.c"}) project.write(name, "#include \"b.h\"\nvoid* p = f;");
  EXPECT_EQ(scan_json({project.path()})["findings"].size(), 1);
}

TEST_F(Input, TakesFlagsFromADatabaseButRunsNothing) {
  project.write("a.c", kCrc);
  project.write("unbuilt.c", kWholeCrc);
  const std::string command = fmt::format(
      "touch {0}/ran -Dword=unsigned -fconserve-stack -fplugin={0}/p.so -Xclang -load -Xclang "
      "{0}/p.so -MD -MF {0}/ran -o {0}/ran -c ../a.c",
      project.path());
  const Json entry = {
      {"directory", (project / "build").native()}, {"file", "../a.c"}, {"command", command}};
  project.write("build/compile_commands.json", Json::array({entry, entry}).dump());
  for (const Json& report : {scan_json({project.path(), "-p", project / "build"}),
                             scan_json({project / "build/compile_commands.json"})}) {
    EXPECT_EQ(report["findings"].size(), 1);
    EXPECT_EQ(report["errors"], Json::array());
  }
  EXPECT_FALSE(exists(project / "ran"));
}

TEST_F(Input, TakesFlagsAfterDashes) {
  EXPECT_EQ(classes_in(scan_json({project.write("a.c", kCrc), "--", "-D", "word=unsigned"})),
            one_crc);
}

TEST_F(Input, ReadsIrAtAnyLevel) {
  const Path source = project.write("a.c", kWholeCrc);
  for (const auto& [level, form, name] :
       {std::tuple("-O0", "-S", "a.ll"), {"-O2", "-S", "b.ll"}, {"-O3", "-c", "c.bc"}}) {
    ASSERT_EQ(run_program({CLANG_PROGRAM, level, form, "-emit-llvm", source, "-o", project / name})
                  .status,
              0);
    EXPECT_EQ(classes_in(scan_json({project / name})), one_crc) << level;
  }
}

TEST_F(Input, SeesAChangeInAHeaderOrANewOne) {
  project.write("src/a.c", std::string("#include \"word.h\"") + kCrc + "int g(void) { return 1; }");
  EXPECT_EQ(scan_json({project.path()})["errors"].size(), 1);
  project.write("include/word.h", "typedef unsigned word;");
  EXPECT_EQ(classes_in(scan_json({project.path()})), one_crc);
  project.write("include/word.h", "typedef unsigned word;\n#define f h");
  EXPECT_EQ(classes_in(scan_json({project.path()})), (Classes{{"h", "crc"}}));
}

TEST_F(Input, SeesAHeaderThatArrivesOnTheIncludePath) {
  const Path source =
      project.write("a.c", std::string("#include <lib/word.h>") + kCrc + "int g() { return 1; }");
  const Scratch installed;
  const auto scan = [&] {
    return scan_json({source, "--", "-I", installed / "first", "-I", installed / "second"});
  };
  EXPECT_EQ(scan()["errors"].size(), 1);
  installed.write("second/lib/other.h", "");
  EXPECT_EQ(scan()["errors"].size(), 1);
  installed.write("second/lib/word.h", "typedef unsigned word;");
  EXPECT_EQ(classes_in(scan()), one_crc);
  installed.write("first/lib/word.h", "typedef unsigned word;\n#define f h");
  EXPECT_EQ(classes_in(scan()), (Classes{{"h", "crc"}}));
}

TEST_F(Input, WorksWithADamagedCacheOrNone) {
  const Path source = project.write("a.c", kWholeCrc);
  const Json first = scan_json({source});
  for (const auto& entry : std::filesystem::directory_iterator(cache / "offramp"))
    resize_file(entry, file_size(entry) / 2);
  EXPECT_EQ(scan_json({source}), first);
  setenv("XDG_CACHE_HOME", "/dev/null", 1);
  EXPECT_EQ(scan_json({source}), first);
}

TEST_F(Input, PrunesTheCacheOnlyWhileNoOtherScanUsesIt) {
  const Path source = project.write("a.c", kWholeCrc);
  const Path old = cache.write("offramp/llvmcache-old", "bitcode");
  const std::array<timespec, 2> long_ago{};
  ASSERT_EQ(utimensat(AT_FDCWD, old.c_str(), long_ago.data(), 0), 0);
  const int other_scan = open(old.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  ASSERT_EQ(flock(other_scan, LOCK_SH), 0);
  EXPECT_EQ(classes_in(scan_json({source})), one_crc);
  EXPECT_TRUE(exists(old));
  close(other_scan);
  EXPECT_EQ(classes_in(scan_json({source})), one_crc);
  EXPECT_FALSE(exists(old));
}

TEST_F(Input, RefusesWhatItCannotScan) {
  const Path source = project.write("src/a.c", kWholeCrc);
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"scan"}, "give the files"},
      {{"scan", project / "absent"}, "no such file"},
      {{"scan", project.write("text/notes.txt", "")}, "is not C"},
      {{"scan", project / "text"}, "holds no C"},
      {{"scan", project.write("bad.c", "}")}, "does not compile"},
      {{"scan", source, "-p", project.path()}, "compile_commands.json: is absent"},
      {{"scan", project.write("deep.json", std::string(1'000'000, '['))}, "nested"},
      {{"scan", project.write("other.json", "{}")}, "not a compilation database"},
      {{"scan", source, "--device", "bluefeld-3"}, "did you mean bluefield-3"},
      {{"scan", source, "--profile", source}, "perf report"},
      {{"scan", source, "--model", project.path()}, "vocabulary.json"}};
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = run_offramp(arguments);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  }
}

}  // namespace
}  // namespace offramp
