#include "harness/harness.h"
#include "target/policy/policy_file.h"

namespace offramp {
namespace {

using testing::ElementsAre;

std::vector<std::string> actions_of(std::string_view text) {
  const Pipeline pipeline{.labels = {"video", "Smart Plug", "a: #b", "unsure"}, .unsure = 3};
  const Scratch scratch;
  std::vector<std::string> actions;
  for (const Treatment& treatment : read_policy(scratch.write("policy", text), pipeline)) {
    actions.push_back(describe(treatment));
  }
  return actions;
}

TEST(Policy, PassesAllButTheUnsureByDefault) {
  EXPECT_THAT(actions_of("video: pass"), ElementsAre("pass", "pass", "pass", "host"));
}

TEST(Policy, GivesEachClassItsActions) {
  EXPECT_THAT(
      actions_of("video: dscp af41, priority 5, port 2\n"
                 "Smart Plug: interface eth1.10  # its own: VLAN\n"
                 "a: #b: host, dscp 0x10\n"
                 "unsure: drop"),
      ElementsAre("port 2, dscp 34, priority 5", "interface eth1.10", "host, dscp 16", "drop"));
}

TEST(Policy, AStarCoversTheRestButNotTheUnsure) {
  EXPECT_THAT(actions_of("*: drop\nvideo: pass"), ElementsAre("pass", "drop", "drop", "host"));
}

TEST(Policy, ReadsWhatWindowsSavesAndPeopleType) {
  EXPECT_THAT(actions_of("\xef\xbb\xbfvideo :\tDSCP=EF\r\n\r\n  \"Smart Plug\": Drop\r\n"),
              ElementsAre("pass, dscp 46", "drop", "pass", "host"));
  EXPECT_EQ(actions_of("---\nvideo\u00A0:\u00A0dscp\u00A0ef\n")[0], "pass, dscp 46");
}

TEST(Policy, ReadsLinesThatEndInACarriageReturn) {
  EXPECT_EQ(actions_of("# old Mac\rvideo: drop\r")[0], "drop");
}

TEST(Policy, NamesTheLineAndTheMend) {
  const std::pair<std::string, std::string> cases[] = {
      {"\nvidoe: drop", "line 2: the model has no class vidoe; did you mean video?"},
      {"# nothing\n", "it has no rule"},
      {"video drop", "write it as CLASS: ACTION"},
      {"video:", "it has no action"},
      {"video: dorp", "did you mean drop?"},
      {"video: dscp 64", "dscp takes a number from 0 to 63, not 64"},
      {"video: priority -1", "priority takes a number"},
      {"video: port", "port needs a value"},
      {"video: port 1, host", "keep port or host"},
      {"video: drop, dscp 1", "drop goes with no other action"},
      {"video: dscp 1, dscp 2", "it gives dscp twice"},
      {"video: drop\nvideo: pass", "line 2: an earlier line has the same class"},
      {std::string("v\0i\0", 4), "it is not UTF-8 text"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([&text = text] { actions_of(text); }, fails_with(message));
  }
}

}  // namespace
}  // namespace offramp
