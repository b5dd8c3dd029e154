#include "prove/run_sources.h"

namespace offramp {
namespace {

class Wildcards : public testing::TestWithParam<const char*> {};

TEST_P(Wildcards, AreTestedInTheirOwnSyntaxUnlessTheyErr) {
  const std::map<std::string, std::string> expected = {{"recursive", "name=wildcards * and ?"},
                                                       {"counted", "name=wildcards % and _"},
                                                       {"by_pieces", "name=wildcards *"},
                                                       {"one_star", "name=wildcards one *"},
                                                       {"ends_at_a_star", ""},
                                                       {"never_goes_back", ""}};
  Guesses guesses;
  for (const auto& [function, parameters] : expected) guesses[function] = "regex";
  for (const auto& [function, finding] :
       run_sources({program("wildcards.c")}, guesses, GetParam())) {
    EXPECT_EQ(finding.tested, !expected.at(function).empty()) << summary(finding);
    EXPECT_EQ(parameters_text(finding), expected.at(function)) << function;
  }
}

INSTANTIATE_TEST_SUITE_P(Levels, Wildcards, testing::Values("-O0", "-O2"));

}  // namespace
}  // namespace offramp
