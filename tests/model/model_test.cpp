#include <cmath>
#include <limits>

#include "harness/harness.h"
#include "model/evaluate.h"
#include "model/reorder.h"
#include "model/unsure.h"

namespace offramp {
namespace {

using Row = std::vector<double>;

TEST(Model, ACutIsTheLastDoubleThatRoundsToItsFloat) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  for (const float threshold :
       {-kLargest, -1.5F, 0.0F, 0.1F, 1.0F, 16777216.0F, 16777218.0F, kLargest}) {
    const double cut = cut_of_float(threshold);
    EXPECT_LE(static_cast<float>(cut), threshold);
    EXPECT_GT(static_cast<float>(std::nextafter(cut, HUGE_VAL)), threshold);
  }
}

TEST(Model, TiesGoToTheFirstClass) {
  EXPECT_EQ(decide<double>(Rule::kHighest, 3, Row{1, 2, 2}), 1);
  EXPECT_EQ(decide<double>(Rule::kPairwise, 3, Row{1, -1, 1}), 0);  // A vote each.
  EXPECT_EQ(decide<double>(Rule::kPairwise, 2, Row{0}), 1);
}

TEST(Model, LogOddsAreUnsureNearTheBoundary) {
  const Model logistic{{{"x"}},        {"no", "yes"},  {}, Polynomial{{0, 0}, {{{}}, {{0, 1}}}},
                       Rule::kHighest, Scale::kLogOdds};
  const Model careful = with_unsure(logistic, 0.9);  // The odds of 0.9 are e to the 2.197.
  EXPECT_EQ(careful.labels[predict(careful, Row{2.2})], "yes");
  EXPECT_EQ(careful.labels[predict(careful, Row{2.19})], "unsure");
  EXPECT_EQ(careful.labels[predict(careful, Row{-2.2})], "no");
}

TEST(Model, ProbabilitiesAreUnsureBelowTheConfidence) {
  Model leaf{
      {{"x"}},        {"a", "b"},         {}, Forest{{}, {{{{0}}, 0, 2, {0.25, 0.75}}}, {0, 0}},
      Rule::kHighest, Scale::kProbability};
  EXPECT_EQ(predict(with_unsure(leaf, 0.75), Row{0}), 1);
  EXPECT_EQ(predict(with_unsure(leaf, 0.76), Row{0}), 2);
  leaf.scale = Scale::kOther;
  EXPECT_THAT([&] { with_unsure(leaf, 0.9); }, fails_with("no confidence"));
}

TEST(Model, FeaturesMoveByName) {
  const Model model{{{"x"}, {"y"}}, {"a"}, {}, Polynomial{{0}, {{{0, 1}, {0, 10}}}}};
  const std::vector<std::string> names = {"y", "z", "x"};
  EXPECT_EQ(scores(with_features(model, names).value(), Row{2, 5, 3}), Row{23});
  EXPECT_FALSE(with_features(model, std::span(names).first(2)));
}

}  // namespace
}  // namespace offramp
