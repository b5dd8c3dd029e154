#include "device/device.h"
#include "harness/harness.h"

namespace offramp {
namespace {

// Tofino's profile, as a user's edited copy.
Outcome show_edited(std::string_view from, std::string_view to) {
  std::string text = read_file(source_path("data/devices/tofino.json"));
  text.replace(text.find(from), from.size(), to);
  const Scratch scratch;
  return run_offramp({"devices", scratch.write("mine.JSON", text)});
}

TEST(Profile, TakesCommentsAndWholeNumbersWithAPoint) {
  const Outcome outcome = show_edited(R"("stages": 12,)", R"("stages": 7.0, // what is left)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("stages +7"));
}

TEST(Profile, AMistakeIsNamedByItsKeyOrLine) {
  const auto expect_error = [](std::string_view from, std::string_view to, const char* message) {
    const Outcome outcome = show_edited(from, to);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, testing::HasSubstr(std::string("mine.JSON: ") + message));
  };
  expect_error(R"("stages": 12)", R"("stages": 1.5)", "`stages` must be a whole number");
  expect_error(R"("stages")", R"("stage")", "there is no setting `stage`");
  expect_error(R"("Intel Tofino")", "null", "`title` is missing");
  expect_error(R"("hitless": true)", R"("hitless": "yes")", "`hitless`: type must be boolean");
  expect_error(R"("Intel Tofino")", "Intel", "parse error at line 2");
}

}  // namespace
}  // namespace offramp
