#include "device/placement.h"

#include "harness/harness.h"
#include "pipeline/adder_tree.h"

namespace offramp {
namespace {

using testing::ElementsAre;

Device tofino() {
  return {.stages = 12,
          .per_stage = {24, 80, 16, 8, 128, 66, 128},
          .tcam_block = MemoryBlock{512, 44},
          .sram_block = MemoryBlock{1024, 128},
          .range_key_bits = 20,
          .compares_fields = false};
}

// Tables on one input that all add to the second of two scores.
Pipeline sum_of(size_t tables, Match match = Match::kTernary, int bits = 16,
                size_t capacity = 512) {
  Pipeline pipeline{.inputs = {"x"},
                    .labels = {"a", "b"},
                    .variables = {{"x", bits}, {"class_id", 8}, {"a", 32, true}, {"b", 32, true}},
                    .steps = {Table{.name = "start"}},
                    .result = 1,
                    .hitless = false};
  for (size_t i = 0; i < tables; ++i) {
    pipeline.steps.emplace_back(Table{.name = "t" + std::to_string(i),
                                      .keys = {{{0, 0, bits}, match}},
                                      .effects = {{3, Op::kAdd}},
                                      .capacity = capacity});
  }
  pipeline.steps.emplace_back(Highest{{2, 3}});
  return pipeline;
}

TEST(Placement, AdditionsToOneScoreTakeAStageEach) {
  // Then come a subtraction, the table of signs and the policy.
  EXPECT_EQ(place(sum_of(9), tofino()).stages.size(), 9 + 3);
  const Placement placement = place(sum_of(11), tofino());
  ASSERT_EQ(placement.shortfalls.size(), 1);
  EXPECT_EQ(placement.shortfalls[0].resource, "stages");
  EXPECT_EQ(placement.shortfalls[0].needed, 14);
}

TEST(Placement, AnAdderTreeOrASecondPassMakesThemFit) {
  Pipeline lanes = sum_of(12);
  spread_sums(lanes, 4);
  EXPECT_EQ(place(lanes, tofino()).stages.size(), 3 + 2 + 3);
  Pipeline passes = sum_of(12);
  passes.pass_starts = {9};
  // Filling the header that goes round takes a stage after the first pass's tables.
  EXPECT_EQ(place(passes, tofino()).stages.size(), 8 + 1);
}

TEST(Placement, ATableTooDeepForAStageGoesOnInTheNext) {
  const Placement placement = place(sum_of(1, Match::kTernary, 16, size_t{30} * 512), tofino());
  EXPECT_EQ(placement.stages[0].used[kTcamBlocks], 24);
  EXPECT_EQ(placement.stages[1].used[kTcamBlocks], 6);
  EXPECT_THAT(placement.stages[1].tables, ElementsAre("t0"));
}

TEST(Placement, HitlessUpdatesAndReservesAreCounted) {
  Pipeline pipeline = sum_of(1, Match::kTernary, 16, size_t{12} * 512);
  pipeline.hitless = true;
  EXPECT_EQ(place(pipeline, tofino()).stages[1].used[kTcamBlocks], 24);
  EXPECT_EQ(place(pipeline, after_reserving(tofino(), 0.5)).stages[2].used[kTcamBlocks], 12);
}

TEST(Placement, AWideRangeIsRefused) {
  EXPECT_EQ(place(sum_of(1, Match::kRange, 32), tofino()).shortfalls.at(0).resource,
            "range key bits for table t0");
}

}  // namespace
}  // namespace offramp
