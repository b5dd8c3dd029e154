// The inputs here have eleven bits in all, so running every one gives the truth to test against.

#include "verify/verify.h"

#include "engine/random/random_models.h"
#include "harness/harness.h"
#include "map/map.h"
#include "model/evaluate.h"
#include "pipeline/interpret.h"

namespace offramp {
namespace {

Model small_forest(Dice& dice, size_t trees) {
  Forest forest{.bias = {0, 0, 0}};
  for (size_t count = 0; count < trees; ++count) {
    Tree& tree = forest.trees.emplace_back(Tree{.width = 3});
    for (uint32_t i = 0; i < 7; ++i) {
      const uint32_t feature = dice.one_in(3) ? 1 : 0;
      tree.nodes.push_back({static_cast<uint32_t>(forest.tests.size()), 2 * i + 1, 2 * i + 2});
      forest.tests.push_back({feature, {static_cast<double>(dice.bits(feature == 0 ? 8 : 3))}});
    }
    for (uint32_t leaf = 0; leaf < 8; ++leaf) tree.nodes.push_back({leaf});
    while (tree.values.size() < 24) tree.values.push_back(dice.normal());
  }
  return {{{"ip.proto"}, {"ip.flags"}}, {"a", "b", "c"}, {}, forest};
}

Model small_polynomial(Dice& dice) {
  Polynomial polynomial;
  for (int score = 0; score < 3; ++score) {
    polynomial.bias.push_back(dice.normal());
    polynomial.terms.push_back(
        {{static_cast<double>(dice.bits(8)), 0, -2e-4}, {3, dice.normal() / 3}});
  }
  return {{{"ip.proto"}, {"ip.flags"}}, {"a", "b", "c"}, {}, polynomial};
}

bool differ_anywhere(const Model& model, const Pipeline& pipeline) {
  for (uint64_t i = 0; i < 2048; ++i) {
    const std::vector<uint64_t> keys = {i / 8, i % 8};
    if (interpret(pipeline, keys).result !=
        predict(model, std::vector<double>(keys.begin(), keys.end())))
      return true;
  }
  return false;
}

void damage_one_entry(Dice& dice, Pipeline& pipeline) {
  std::vector<Table*> tables = tables_of(pipeline);
  std::erase_if(tables, [](const Table* table) { return table->entries.empty(); });
  Table& table = *dice.pick(tables);
  const size_t index = dice.below(table.entries.size());
  Entry& entry = table.entries[index];
  const auto flip = [&](Bits& value, int bits) {
    value ^= Bits(1) << (dice.one_in(2) ? dice.below(std::min(bits, 8))
                                        : bits - 1 - dice.below(std::min(bits, 8)));
  };
  const size_t kind = table.keys.empty() ? 0 : dice.below(5);
  if (kind == 0) {
    const size_t i = dice.below(entry.data.size());
    flip(entry.data[i], pipeline.variables[table.effects[i].variable].bits);
  } else if (kind == 1) {
    table.entries.erase(table.entries.begin() + index);
  } else if (kind == 2) {
    std::swap(entry, table.entries.front());
  } else {
    const size_t i = dice.below(entry.patterns.size());
    auto& [value, extent] = entry.patterns[i];
    flip(kind == 3 ? value : extent, table.keys[i].slice.bits);
    if (table.keys[i].match != Match::kRange) value &= extent;
  }
}

// Returns whether the damage changed an answer.
bool check_damage(Dice& dice, const Model& model, const MapOptions& options, bool decides_exactly) {
  Pipeline pipeline = map_model(model, options);
  damage_one_entry(dice, pipeline);
  const bool differs = differ_anywhere(model, pipeline);
  if (!differs && !decides_exactly) return false;
  const Verdict verdict = verify(model, pipeline);
  EXPECT_EQ(verdict.proven, !differs) << verdict.reason;
  EXPECT_EQ(verdict.witness.has_value(), differs) << verdict.reason;
  if (const auto& witness = verdict.witness) {
    const std::vector<uint64_t> keys(witness->values.begin(), witness->values.end());
    EXPECT_NE(interpret(pipeline, keys).result, predict(model, witness->values));
  }
  return differs;
}

MapOptions any_match(Dice& dice) {
  return {.match = dice.pick(std::vector{Match::kExact, Match::kTernary, Match::kRange}),
          .style = {.widest_code = dice.one_in(3) ? 4 : 2048, .code_per_feature = dice.one_in(2)}};
}

TEST(Verify, ALoneTreeIsProvenJustWhenNoAnswerChanges) {
  size_t changed = 0;
  for_each_seed(200, [&](Dice& dice) {
    changed += check_damage(dice, small_forest(dice, 1), any_match(dice), true);
  });
  EXPECT_GT(changed, 60);
}

TEST(Verify, AChangedAnswerOfAForestIsShown) {
  size_t changed = 0;
  for_each_seed(100, [&](Dice& dice) {
    changed += check_damage(dice, small_forest(dice, 4), any_match(dice), false);
  });
  EXPECT_GT(changed, 15);
}

bool check_damaged_sum(Dice& dice) {
  const MapOptions options{
      dice.pick(std::vector{Mapping::kPerFeature, Mapping::kPerClassFeature, Mapping::kPerClass})};
  return check_damage(dice, small_polynomial(dice), options, false);
}

TEST(Verify, AChangedAnswerOfASumIsShown) {
  size_t changed = 0;
  for_each_seed(60, [&](Dice& dice) { changed += check_damaged_sum(dice); });
  EXPECT_GT(changed, 15);
}

// With these seeds, the first or the worst of an entry's faults changes no class, but another does.
TEST(Verify, LooksPastAFaultThatChangesNoAnswer) {
  for (const int seed : {280, 658}) {
    Dice dice(seed);
    EXPECT_TRUE(check_damaged_sum(dice));
  }
}

TEST(Verify, AnotherModelIsToldApartWhateverItsKind) {
  Dice dice(1);
  const std::vector<Model> models = {small_forest(dice, 1),  small_forest(dice, 1),
                                     small_forest(dice, 3),  small_forest(dice, 4),
                                     small_polynomial(dice), small_polynomial(dice)};
  for (const Model& compiled : models) {
    const Pipeline pipeline = map_model(compiled, {});
    for (const Model& given : models) {
      const Verdict verdict = verify(given, pipeline);
      EXPECT_EQ(verdict.proven, &given == &compiled);
      EXPECT_EQ(verdict.witness.has_value(), &given != &compiled);
    }
  }
}

TEST(Verify, OneWrongKeyAmongFourBillionIsFound) {
  Model model{{{"ip.src"}},
              {"a", "b"},
              {},
              Forest{{{0, {3e9}}}, {{{{0, 1, 2}, {0}, {1}}, 0, 2, {1, 0, 0, 1}}}, {0, 0}}};
  const Pipeline pipeline = map_model(model, {});
  std::get<Forest>(model.form).tests[0].cuts = {3e9 + 1};
  EXPECT_THAT(verify(model, pipeline).witness.value().values, testing::ElementsAre(3e9 + 1));
}

}  // namespace
}  // namespace offramp
