#include "engine/engine.h"

#include <array>
#include <cmath>

#include "engine/random/random_models.h"
#include "harness/harness.h"
#include "model/evaluate.h"
#include "model/fixed_point.h"

namespace offramp {
namespace {

// The model whose scores in double are exactly the sums in fixed point.
Model as_rounded(Model model) {
  auto* forest = std::get_if<Forest>(&model.form);
  const auto has_lines = [](const Tree& tree) { return !tree.linear.empty(); };
  if (forest == nullptr || forest->trees.size() == 1 ||
      std::ranges::any_of(forest->trees, has_lines)) {
    return model;
  }
  const FixedPoint fixed = fixed_point_for(*forest);
  const auto round = [&](double& value) { value = fixed(value) * fixed.unit(); };
  round(model.lead);
  std::ranges::for_each(forest->bias, round);
  for (Tree& tree : forest->trees) std::ranges::for_each(tree.values, round);
  return model;
}

template <typename Batch>
void expect_reference_answers(const Model& model, const Batch& batch) {
  const Model reference = as_rounded(model);
  std::vector<uint32_t> expected(batch.rows());
  for (size_t i = 0; i < batch.rows(); ++i) expected[i] = predict(reference, batch.row(i));

  const Engine engine(model);
  for_each_simd([&] {
    std::vector<uint32_t> found(batch.rows());
    engine.classify(batch, found);
    ASSERT_EQ(found, expected);
    for (size_t i = 0; i < batch.rows(); i += 16) {
      ASSERT_EQ(engine.classify(batch.row(i)), expected[i]) << "row " << i << " alone";
    }
  });
}

void check_random(Model (*make_model)(Dice&)) {
  for_each_seed(200, [&](Dice& dice) {
    const Model model = make_model(dice);
    expect_reference_answers(model, random_fields(dice, model, dice.below(700)));
    const RealBatch reals = random_reals(dice, model, dice.below(700));
    dice.one_in(3) ? expect_reference_answers(model, converted<float>(reals))
                   : expect_reference_answers(model, reals);
  });
}

TEST(Engine, AnswersAsTheReferenceOnForests) { check_random(random_forest); }
TEST(Engine, AnswersAsTheReferenceOnPolynomials) { check_random(random_polynomial); }
TEST(Engine, AnswersAsTheReferenceOnModelsWithoutTables) { check_random(random_host_model); }

TEST(Engine, TellsApartLinearScoresThatAreEqualAsFloats) {
  for_each_seed(50, [](Dice& dice) {
    Model model = random_polynomial(dice);
    auto& [bias, terms] = std::get<Polynomial>(model.form);
    const double size = dice.pick(std::array{1.0, 1.0, 1e-42, 1e36, 1e300});
    const double gap = std::ldexp(1, -static_cast<int>(dice.between(12, 28)));
    const std::vector<Term> first = terms.front();
    for (size_t score = 0; score < bias.size(); ++score) {
      bias[score] = size * (1 + gap * dice.normal());
      for (size_t i = 0; i < first.size(); ++i) {
        terms[score][i] = {first[i].centre, size * first[i].linear * (1 + gap * dice.normal())};
      }
    }
    expect_reference_answers(model, random_fields(dice, model, 530));
    // With more rows in doubt, the whole block would be left to double.
    expect_reference_answers(model, converted<float>(random_reals(dice, model, 30)));
  });
}

TEST(Engine, WeighsDoublesThatNoFloatHolds) {
  for (const double scale : {1e-44, 1e-50, 1e38, 1e45}) {
    for_each_seed(20, [&](Dice& dice) {
      Model model = random_polynomial(dice);
      auto& [bias, terms] = std::get<Polynomial>(model.form);
      const double weight = scale < 1 ? 1e37 : 1e-30;
      for (size_t score = 0; score < bias.size(); ++score) {
        bias[score] = weight * scale * dice.normal();
        for (Term& term : terms[score]) term = {0, weight * dice.normal()};
      }
      expect_reference_answers(model, converted<double>(random_reals(dice, model, 30), scale));
    });
  }
}

TEST(Engine, AnswersAlikeOnFieldsThatComeAsReals) {
  for_each_seed(20, [](Dice& dice) {
    const Model model = random_forest(dice);
    const FieldBatch fields = random_fields(dice, model, 1100);
    RealBatch reals = converted<double>(fields);
    reals.column(0)[dice.below(reals.rows())] += 0.75;
    expect_reference_answers(model, reals);
    expect_reference_answers(model, converted<float>(reals));
  });
}

TEST(Engine, GivesTheSameAnswersOnAllCores) {
  for_each_seed(4, [](Dice& dice) {
    const Model model = random_forest(dice);
    const FieldBatch batch = random_fields(dice, model, 50'001);
    std::vector<uint32_t> alone(batch.rows());
    std::vector<uint32_t> shared(batch.rows());
    Engine(model).classify(batch, alone);
    Engine(model).classify_in_parallel(batch, shared);
    EXPECT_EQ(shared, alone);
  });
}

TEST(Engine, TakesATreeThatIsOneLongChain) {
  constexpr uint32_t kSplits = 100'000;
  Forest forest{.trees = {Tree{.width = 2}}, .bias = {0, 0}};
  Tree& tree = forest.trees.front();
  for (uint32_t i = 0; i <= kSplits; ++i) {
    forest.tests.push_back({.cuts = {i + 0.5}});
    if (i < kSplits) tree.nodes.push_back({i, 2 * i + 1, 2 * i + 2});
    tree.nodes.push_back({i});
    tree.values.insert(tree.values.end(), {0.5, i % 2 == 1 ? 1.0 : 0.0});
  }
  const Engine engine({.features = {{"x"}}, .labels = {"even", "odd"}, .form = forest});
  EXPECT_EQ(engine.classify(std::vector{99'999.0}), 1);
  EXPECT_EQ(engine.classify(std::vector{77'778.0}), 0);
}

}  // namespace
}  // namespace offramp
