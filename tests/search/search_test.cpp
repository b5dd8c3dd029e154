#include "search/search.h"

#include "fit/fit.h"
#include "harness/harness.h"
#include "search/study.h"
#include "train/datasets.h"

namespace offramp {
namespace {

// Two fields decide the class, in stripes that take many entries. The first field is noise.
Course stripes() {
  return {make_dataset({{"udp.srcport"}, {"net.len"}, {"ip.ttl"}}, 3000, 1,
                       [](Row& row, std::mt19937& random) {
                         const unsigned length = random() % 40;
                         const unsigned ttl = random() % 4;
                         row = {static_cast<float>(random() % 60000), 37.0F * length, 64.0F * ttl};
                         return (length * length / 50 + (ttl == 0 ? 1 : 0)) % 3;
                       })};
}

Device tofino() { return load_device("tofino"); }

TEST(Search, FindsTheFieldsThatMatterAndKeepsToTheBudget) {
  const Bounds trees{.kind = Kind::kTree};
  const Result roomy = search_for(stripes(), tofino(), trees);
  EXPECT_THAT(feature_names(roomy.training.model), testing::ElementsAre("net.len", "ip.ttl"));
  EXPECT_EQ(accuracy(roomy.training.confusion), 1);
  EXPECT_TRUE(std::ranges::is_sorted(roomy.search->worth_having, {}, &Trial::accuracy));

  Device small = tofino();
  small.stages = roomy.search->footprint.stages;
  small.per_stage[kTcamBlocks] = 4;
  small.tcam_block->rows = 32;
  const Result tight = search_for(stripes(), small, trees);
  EXPECT_TRUE(fit(tight.training.model, small).placement.fits());
  EXPECT_LT(tight.search->footprint.entries, roomy.search->footprint.entries);
}

TEST(Search, SaysWhatRanOut) {
  Device device = tofino();
  device.stages = 1;
  EXPECT_THAT([&] { search_for(stripes(), device, {.kind = Kind::kTree}); },
              testing::ThrowsMessage<Refusal>(testing::HasSubstr("stages, of 1")));
}

TEST(Study, NoiseIsOfNoImportance) {
  const Course course = stripes();
  const Training training = train(course, default_recipe(Kind::kTree));
  const Study found = study(course, training, tofino());
  EXPECT_THAT(found.importance,
              testing::ElementsAre(testing::Lt(0.03), testing::Gt(0.3), testing::Gt(0.1)));
  EXPECT_EQ(found.by_depth[10].accuracy, accuracy(training.confusion));
}

}  // namespace
}  // namespace offramp
