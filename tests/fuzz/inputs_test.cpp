// Replays the fuzzer's starting points, and the inputs on which it once found a fault.

#include "fuzz/targets.h"
#include "harness/harness.h"

namespace offramp {
namespace {

TEST(FuzzInputs, AreReadUnlessTheyAreNamedBad) {
  for (const FuzzTarget& target : fuzz_targets()) {
    const Path folder = source_path("fuzz/inputs") / target.name;
    EXPECT_FALSE(is_empty(folder)) << folder;
    for (const Path& path : std::filesystem::directory_iterator(folder)) {
      if (path.filename().string().starts_with("bad-")) {
        EXPECT_THROW(target.parse(read_file(path)), Error) << path;
      } else {
        EXPECT_NO_THROW(target.parse(read_file(path))) << path;
      }
    }
  }
}

}  // namespace
}  // namespace offramp
