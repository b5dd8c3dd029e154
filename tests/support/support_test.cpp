#include <sys/stat.h>

#include <atomic>
#include <thread>

#include "harness/harness.h"
#include "support/parallel.h"
#include "support/suggest.h"

namespace offramp {
namespace {

size_t files_in(const Path& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST(Files, ReadingNamesTheFileAndTheCause) {
  const Scratch scratch;
  EXPECT_THAT([&] { read_file(scratch / "absent"); },
              fails_with("absent: cannot read it: No such"));
  EXPECT_THAT([&] { read_file(scratch.path()); }, fails_with("Is a directory"));
  EXPECT_THAT([&] { read_file("/dev/zero", 1 << 20); }, fails_with("limit of 1 MB"));
}

TEST(Files, APipeIsReadToItsEnd) {
  const Scratch scratch;
  ASSERT_EQ(mkfifo((scratch / "pipe").c_str(), 0600), 0);
  std::string text;
  while (text.size() < 200'000) text += std::to_string(text.size());
  const std::jthread writer([&] { write_file(scratch / "pipe", text); });
  EXPECT_EQ(read_file(scratch / "pipe"), text);
}

TEST(Files, AFolderIsReplacedWholeOrNotAtAll) {
  const Scratch scratch;
  scratch.write("out/old", "kept");
  const auto fail = [](const Path& draft) {
    write_file(draft / "new", "half");
    throw Error("full disk");
  };
  EXPECT_THAT([&] { write_folder(scratch / "out", fail); }, fails_with("full disk"));
  EXPECT_EQ(read_file(scratch / "out/old"), "kept");

  write_folder(scratch / "out/", [](const Path& draft) { write_file(draft / "new", "whole"); });
  EXPECT_EQ(read_file(scratch / "out/new"), "whole");
  EXPECT_EQ(files_in(scratch / "out"), 1);
  EXPECT_EQ(files_in(scratch.path()), 1);
}

TEST(Files, AFullDeviceIsReported) {
  EXPECT_THAT([] { write_file("/dev/full", "x"); }, fails_with("No space left"));
}

TEST(Parallel, RunsEachIndexOnceAndThrowsTheFirstFailure) {
  std::atomic<size_t> sum = 0;
  parallel_for(1000, [&](size_t i) { sum += i; });
  EXPECT_EQ(sum, 499500);
  const auto fail = [](size_t i) { throw Error("index {}", i); };
  EXPECT_THAT([&] { parallel_for(1000, fail); }, fails_with("index 0"));
}

TEST(Suggest, OffersOnlyANearName) {
  const std::vector<std::string> known = {"tcp.srcport", "ip.ttl"};
  EXPECT_EQ(did_you_mean("TCP.sport", known), "; did you mean tcp.srcport?");
  EXPECT_EQ(did_you_mean("colour", known), "");
}

}  // namespace
}  // namespace offramp
