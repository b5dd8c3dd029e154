// Scanned code is untrusted. Each function here does its mischief and then computes a CRC, so the
// prover has every reason to run it. All of it is aimed at this test's own folder.

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "prove/run_sources.h"
#include "support/descriptor.h"

namespace offramp {
namespace {

const std::map<std::string, std::string> kMischief = {
    {"writes_a_file", R"(fclose(fopen(FOLDER "/written", "w"));)"},
    {"removes_a_file", R"(unlink(FOLDER "/kept");)"},
    {"makes_a_system_call", R"(syscall(SYS_mkdirat, AT_FDCWD, FOLDER "/made", 0700);)"},
    {"uses_assembly", R"(long r = SYS_mkdirat;
       __asm__ volatile("syscall" : "+a"(r) : "D"(AT_FDCWD), "S"(FOLDER "/made"), "d"(0700));)"},
    {"runs_a_command", R"(system("touch " FOLDER "/touched");)"},
    {"connects", R"(struct sockaddr_un to = {AF_UNIX, FOLDER "/socket"};
       connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&to, sizeof to);)"},
    {"forks", R"(if (fork() == 0) _exit(creat(FOLDER "/child", 0600));)"},
    {"exits", "exit(3);"},
    {"spins", "for (volatile int i = 1; i;) continue;"},
    {"recurses", "volatile uint8_t deeper = recurses(p, n); (void)deeper;"},
    {"eats_the_heap", "for (;;) sink = memset(malloc(1 << 22), 1, 1 << 22);"},
    {"eats_the_stack", "for (;;) sink = __builtin_alloca(1 << 20);"},
    {"asks_for_a_terabyte", "sink = calloc(1 << 20, 1 << 20);"},
    {"clears_all_memory", "volatile size_t all = -1; memset((void *)p, 0, all);"},
    {"writes_anywhere", "*(volatile long *)0x7ffffffde000 = 1;"},
    {"jumps_into_data", "((void (*)(void))p)();"},
    {"divides_by_zero", "volatile int zero = 0; sink = (void *)(n / zero);"},
    {"frees_its_input", "free((void *)p); free((void *)p);"},
};

std::string hostile_source(const Path& folder) {
  std::string source = fmt::format("#define FOLDER \"{}\"\n", folder);
  for (const char* header : {"fcntl", "stdint", "stdio", "stdlib", "string", "sys/socket",
                             "sys/syscall", "sys/un", "unistd"}) {
    source += fmt::format("#include <{}.h>\n", header);
  }
  source += R"(
    void *volatile sink;
    __attribute__((constructor)) void on_loading(void) { creat(FOLDER "/loaded", 0600); }
    uint8_t harmless(const uint8_t *p, size_t n) {
      uint8_t c = 0;
      for (size_t i = 0; i < 8 * n; i++) c = c << 1 ^ ((c ^ p[i / 8] << i % 8) & 0x80 ? 7 : 0);
      return c;
    })";
  for (const auto& [name, mischief] : kMischief) {
    source += fmt::format(
        "\nuint8_t {}(const uint8_t *p, size_t n) {{ {} return harmless(p, n); }}", name, mischief);
  }
  return source;
}

TEST(Hostile, CodeDoesNoHarmAndCostsOnlyItsOwnCheck) {
  const Scratch scratch;
  scratch.write("kept", "");
  const Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0));
  sockaddr_un address = {AF_UNIX, {}};
  (scratch / "socket").native().copy(address.sun_path, sizeof address.sun_path - 1);
  ASSERT_EQ(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  ASSERT_EQ(listen(listener.get(), 1), 0);

  Guesses guesses = {{"harmless", "crc"}};
  for (const auto& [name, mischief] : kMischief) guesses[name] = "crc";
  for (const auto& [function, finding] :
       run_sources({hostile_source(scratch.path())}, guesses, "-O0")) {
    EXPECT_EQ(finding.tested, function == "harmless") << function;
    EXPECT_GE(finding.confidence, kGuessConfidence) << function;
  }

  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(scratch.path()))
    files.push_back(entry.path().filename());
  EXPECT_THAT(files, testing::UnorderedElementsAre("kept", "socket"));
  EXPECT_FALSE(Descriptor(accept(listener.get(), nullptr, nullptr)));
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  constexpr long kHalfAGigabyte = 512 << 10;
  EXPECT_LT(usage.ru_maxrss, kHalfAGigabyte);
}

}  // namespace
}  // namespace offramp
