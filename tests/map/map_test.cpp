#include "map/map.h"

#include <cmath>

#include "engine/random/random_models.h"
#include "harness/harness.h"
#include "model/evaluate.h"
#include "pipeline/adder_tree.h"
#include "pipeline/inputs.h"
#include "pipeline/interpret.h"
#include "pipeline/size.h"
#include "pipeline/validate.h"
#include "verify/verify.h"

namespace offramp {
namespace {

constexpr size_t kRows = 60;

// Whether moving one score by `bound` can change the model's answer.
bool is_near_tie(const Model& model, const std::vector<double>& row, double bound) {
  const std::vector<double> exact = scores(model, row);
  for (size_t i = 0; i < exact.size(); ++i) {
    for (const double shift : {-bound, bound}) {
      std::vector<double> moved = exact;
      moved[i] += shift;
      if (decide(model, moved) != decide(model, exact)) return true;
    }
  }
  return false;
}

template <typename Batch>
void expect_same_answers(const Model& model, const Pipeline& pipeline, const Batch& rows) {
  validate_program(pipeline);
  const Verdict verdict = verify(model, pipeline);
  ASSERT_TRUE(verdict.proven) << verdict.reason;
  for (size_t i = 0; i < rows.rows(); ++i) {
    const std::vector<double> row = rows.row(i);
    std::vector<uint64_t> keys(row.size());
    std::ranges::transform(row, keys.begin(), [&](double x) { return key_of(pipeline.source, x); });
    if (interpret(pipeline, keys).result == predict(model, row)) continue;
    ASSERT_TRUE(is_near_tie(model, row, verdict.bound)) << testing::PrintToString(row);
  }
}

MapOptions random_options(Dice& dice) {
  MapOptions options{.hitless = dice.one_in(2)};
  if (!dice.one_in(4))
    options.match = dice.pick(std::vector{Match::kLpm, Match::kTernary, Match::kRange});
  options.style = {.ranges = dice.one_in(2),
                   .exact_up_to = dice.one_in(2) ? 8 : 0,
                   .widest_code = dice.one_in(3) ? 12 : 2048,
                   .code_per_feature = dice.one_in(2),
                   .digit_bits = dice.one_in(2) ? 4 : 8,
                   .headroom = dice.one_in(3) ? 1 : 1.5};
  return options;
}

Pipeline map_with_passes(Dice& dice, const Model& model, const MapOptions& options) {
  Pipeline pipeline = map_model(model, options);
  if (!gives_class_directly(pipeline)) spread_sums(pipeline, dice.between(1, 5));
  return pipeline;
}

// A model of two classes on ip.flags: the second wins above `cut`.
Model stump(double cut, size_t trees = 1) {
  const Tree tree{{{0, 1, 2}, {0}, {1}}, 0, 2, {1, 0, 0, 1}};
  return {.features = {{"ip.flags"}},
          .labels = {"low", "high"},
          .form = Forest{{{0, {cut}}}, std::vector<Tree>(trees, tree), {0, 0}}};
}

Pipeline program_of(Pipeline pipeline) {
  for (Table* table : tables_of(pipeline)) table->entries.clear();
  pipeline.fraction_bits = 0;
  return pipeline;
}

TEST(Map, ForestsAnswerAsTheirModels) {
  for_each_seed(150, [](Dice& dice) {
    const Model model = random_forest(dice);
    expect_same_answers(model, map_with_passes(dice, model, random_options(dice)),
                        random_fields(dice, model, kRows));
  });
}

TEST(Map, ForestsOnFloatsAnswerAsTheirModelsWithMissingValuesToo) {
  for_each_seed(100, [](Dice& dice) {
    Model model = random_forest(dice);
    for (Feature& feature : model.features) feature.name += " (scaled)";
    auto& forest = std::get<Forest>(model.form);
    forest.single_precision = dice.one_in(2);
    for (offramp::Test& test : forest.tests) {
      if (!forest.single_precision) continue;
      for (double& cut : test.cuts) cut = cut_of_float(static_cast<float>(cut));
    }
    expect_same_answers(model, map_with_passes(dice, model, random_options(dice)),
                        random_reals(dice, model, kRows));
  });
}

TEST(Map, SumsAnswerAsTheirModels) {
  size_t mapped = 0;
  for_each_seed(40, [&](Dice& dice) {
    const Model model = random_polynomial(dice);
    MapOptions options = random_options(dice);
    if (dice.one_in(4)) options.mapping = Mapping::kPerClassFeature;
    if (why_no_exact_tables(model, options)) return;
    ++mapped;
    expect_same_answers(model, map_with_passes(dice, model, options),
                        random_fields(dice, model, kRows));
  });
  EXPECT_GT(mapped, 20);
}

TEST(Map, TablesOfAllFeaturesAnswerAsTheirModels) {
  for_each_seed(40, [](Dice& dice) {
    Model model = random_polynomial(dice);
    if (model.lead > 0) model.labels.pop_back();
    model.lead = 0;
    model.features = {{"ip.proto"}, {"ip.flags"}};
    for (auto& terms : std::get<Polynomial>(model.form).terms) {
      terms = {{100 * dice.normal(), dice.normal() / 50, dice.one_in(2) ? -1e-4 : 0},
               {2, dice.normal()}};
    }
    FieldBatch rows(2, 2048);
    for (uint32_t i = 0; i < 2048; i += 7) rows.append(std::vector{i / 8, i % 8});
    const MapOptions options{Mapping::kPerClass, dice.one_in(2) ? Match::kLpm : Match::kTernary};
    expect_same_answers(model, map_model(model, options), rows);
  });
}

TEST(Map, AnUpdateChangesOnlyEntries) {
  for_each_seed(60, [](Dice& dice) {
    const Model first = random_forest(dice);
    Model second = first;
    for (offramp::Test& test : std::get<Forest>(second.form).tests)
      test.cuts = {static_cast<double>(dice.bits(6))};
    const Pipeline program = map_with_passes(dice, first, {});
    const Pipeline updated = map_model_like(second, program, {});
    expect_same_answers(second, updated, random_fields(dice, second, kRows));
    EXPECT_EQ(updated.variables, program.variables);
    EXPECT_EQ(size_of(program_of(updated)).tables, size_of(program).tables);
  });
  EXPECT_EQ(program_of(map_model_like(stump(5), map_model(stump(1), {}), {})),
            program_of(map_model(stump(1), {})));
}

TEST(Map, AnUpdateThatDoesNotFitSaysWhy) {
  const auto like = [](const Model& model, const Model& first) {
    return [=] { map_model_like(model, map_model(first, {}), {}); };
  };
  EXPECT_THAT(like(stump(1, 2), stump(1)), fails_with("it is for one tree, not 2"));
  EXPECT_THAT(like(stump(1, 3), stump(1, 2)), fails_with("no table left for tree 2"));
  Model other = stump(1);
  other.features = {{"ip.ttl"}};
  EXPECT_THAT(like(other, stump(1)), fails_with("it reads only ip.flags"));
  other.features = {{"ip.flags"}};
  other.form = Polynomial{{0, 0}, {{{}}, {{3, 1}}}};
  EXPECT_THAT(like(other, stump(1)), fails_with("another family"));
}

TEST(Map, AStumpTakesOneEntryForItsFeatureAndOneForItsTree) {
  EXPECT_EQ(size_of(map_model(stump(2.5), {})).entries, 2);
  // No value of three bits is above 7.
  EXPECT_EQ(size_of(map_model(stump(7), {})).entries, 0);
}

TEST(Map, APartOfATreeThatAddsNothingTakesNoTable) {
  // The first part's leaves are all of class 0; the second's test another field.
  Model model = stump(0);
  model.features = {{"ip.ttl"}, {"ip.proto"}};
  const std::vector<Node> nodes = {{0, 1, 2}, {0}, {1, 3, 4}, {1}, {2, 5, 6}, {2}, {3}};
  model.form =
      Forest{{{0, {10}}, {1, {20}}, {1, {30}}}, {{nodes, 0, 2, {1, 0, 0, 1, 1, 0, 0, 1}}}, {0, 0}};
  const Pipeline pipeline =
      map_model(model, {.style = {.widest_code = 1, .code_per_feature = true}});
  EXPECT_TRUE(verify(model, pipeline).proven);
  for (const Table* table : tables_of(pipeline))
    EXPECT_FALSE(table->entries.empty()) << table->name;
}

TEST(Map, AFarClusterDoesNotExcuseCoarseScoresForNearOnes) {
  // k-means with centres at 60, 70 and 60,000: each score is 2cx - c * c.
  const Polynomial clusters{{-3600, -4900, -3.6e9}, {{{0, 120}}, {{0, 140}}, {{0, 120'000}}}};
  const Model model{{{"tcp.srcport"}}, {"a", "b", "c"}, {}, clusters};
  EXPECT_TRUE(why_no_exact_tables(model, {.style = {.score_bits = 32}}));
  EXPECT_FALSE(why_no_exact_tables(model, {}));
}

TEST(Map, WhatCannotBeExactOrSmallIsRefused) {
  Model model{{{"tcp.srcport"}, {"tcp.dstport"}, {"frame.len"}}, {"a", "b"}, {}, Outputs{}};
  EXPECT_THAT([&] { map_model(model, {}); }, fails_with("--max-disagreement"));
  model.form = Polynomial{{0, 3}, {{{}, {}, {}}, {{0, 1.1}, {0, -0.7}, {0, -0.3}}}};
  const MapOptions per_class{.mapping = Mapping::kPerClass, .max_entries = 1000};
  EXPECT_THAT([&] { map_model(model, per_class); }, fails_with("--mapping per-feature fits"));
  model = stump(1000);
  model.features = {{"ip.src"}};
  EXPECT_THAT([&] { map_model(model, {.match = Match::kExact}); },
              fails_with("ip.src has 32 bits"));
}

}  // namespace
}  // namespace offramp
