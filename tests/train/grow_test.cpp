#include "train/grow.h"

#include <cmath>
#include <set>

#include "dataset/metrics.h"
#include "datasets.h"
#include "harness/harness.h"
#include "train/distil.h"
#include "train/shared_thresholds.h"

namespace offramp {
namespace {

// Few values, so that rows repeat and tie; some missing, some infinite; classes at random.
Dataset noisy_dataset(unsigned seed, size_t rows = 120) {
  return make_dataset({{"a"}, {"b"}, {"c"}}, rows, seed, [](Row& row, std::mt19937& random) {
    const float values[] = {0, 0, 0, 1, 2, -3.5F, 1e9F, 0.1F, HUGE_VALF, NAN};
    for (float& value : row) value = values[random() % std::size(values)];
    return random() % 3;
  });
}

double purity(const Dataset& data, const Weights& weights) {
  std::vector<double> classes(data.labels.size());
  for (size_t row = 0; row < data.size(); ++row) classes[data.classes[row]] += weights[row];
  double squares = 0;
  for (const double weight : classes) squares += weight * weight;
  return squares > 0 ? squares / total(weights) : 0;
}

std::pair<Weights, Weights> divide(const Dataset& data, const Weights& weights,
                                   const GrownNode& by) {
  std::pair<Weights, Weights> sides(weights, weights);
  for (size_t row = 0; row < data.size(); ++row) {
    const float value = data.row(row)[by.feature];
    const bool left = std::isnan(value) ? by.missing_left : value <= by.threshold;
    (left ? sides.second : sides.first)[row] = 0;
  }
  return sides;
}

double gain(const Dataset& data, const Weights& weights, const GrownNode& by) {
  const auto [left, right] = divide(data, weights, by);
  return purity(data, left) + purity(data, right) - purity(data, weights);
}

double best_gain_by_trying_all(const Dataset& data, const Weights& weights) {
  double best = 0;
  for (uint32_t feature = 0; feature < data.width(); ++feature) {
    std::set<float> values;
    for (size_t row = 0; row < data.size(); ++row) {
      if (!std::isnan(data.row(row)[feature])) values.insert(data.row(row)[feature]);
    }
    for (const float value : values) {
      for (const bool missing_left : {false, true}) {
        best = std::max(best, gain(data, weights, {feature, value, missing_left}));
      }
    }
  }
  return best;
}

void expect_best_splits(const Dataset& data, const GrownTree& tree, size_t at,
                        const Weights& weights) {
  const GrownNode& node = tree.nodes[at];
  const double best = best_gain_by_trying_all(data, weights);
  ASSERT_NEAR(node.gain, best, 1e-9);
  if (node.left == 0) return;
  ASSERT_NEAR(gain(data, weights, node), best, 1e-9);
  const auto [left, right] = divide(data, weights, node);
  expect_best_splits(data, tree, node.left, left);
  expect_best_splits(data, tree, node.left + 1, right);
}

TEST(Grow, EverySplitIsTheBestThereIs) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Dataset data = noisy_dataset(seed);
    const Weights weights = weights_of(data, {kFit, kTest});
    const SortedColumns columns = sort_columns(data, ShortFrames::kPadded);
    expect_best_splits(data, grow_tree(data, columns, weights, {}), 0, weights);
  }
}

TEST(Grow, ATreeCutBackIsTheSmallerTree) {
  const Dataset data = noisy_dataset(1, 500);
  const SortedColumns columns = sort_columns(data, ShortFrames::kPadded);
  const Weights weights = weights_of(data, {kFit});
  const Weights test = weights_of(data, {kTest});
  const GrownTree whole = grow_tree(data, columns, weights, {});
  const std::vector<double> curve = accuracy_by_leaves(whole, data, test);
  for (const size_t leaves : {1, 2, 9, 40}) {
    const GrownTree small = grow_tree(data, columns, weights, {.leaves = leaves});
    const Model model = to_model(data, {&small, 1});
    const Model cut = to_model(data, {&whole, 1}, {.leaves = leaves});
    EXPECT_EQ(std::get<Forest>(cut.form).trees[0].values,
              std::get<Forest>(model.form).trees[0].values);
    EXPECT_NEAR(curve[leaves - 1], accuracy(confusion_of(model, data, test)), 1e-12);
  }
}

TEST(Grow, SharedThresholdsAreFew) {
  const Dataset data = noisy_dataset(2, 500);
  const SortedColumns columns = sort_columns(data, ShortFrames::kPadded);
  const Weights weights = all_weights(data);
  const SortedColumns shared =
      share_thresholds(columns, grow_forest(data, columns, weights, {}, 3), 4);
  std::set<std::pair<uint32_t, float>> used;
  for (const GrownNode& node : grow_tree(data, shared, weights, {}).nodes) {
    if (node.left != 0 && std::isfinite(node.threshold)) used.emplace(node.feature, node.threshold);
  }
  EXPECT_THAT(used.size(), testing::AllOf(testing::Ge(2), testing::Le(4)));
}

// Class 1 lies within 50 of (100, 100).
Model disc() {
  const Term distance{.centre = 100, .square = -1};
  return {.features = {{"x"}, {"y"}},
          .labels = {"out", "in"},
          .form = Polynomial{.bias = {0, 2500}, .terms = {{{}, {}}, {distance, distance}}}};
}

Dataset square(unsigned seed, size_t rows) {
  return make_dataset(disc().features, rows, seed, [](Row& row, std::mt19937& random) {
    for (float& value : row) value = static_cast<float>(random() % 20000) / 100;
    return 0;
  });
}

TEST(Distil, MeetsTheLimitOnFreshRowsToo) {
  const Distilled loose = distil(disc(), square(1, 2000), 0.08);
  const Distilled close = distil(disc(), square(1, 2000), 0.02);
  EXPECT_LE(close.disagreement, 0.02);
  EXPECT_LT(loose.leaves, close.leaves);
  EXPECT_EQ(close.model.labels, disc().labels);

  const Dataset fresh = square(2, 2000);
  const std::vector<uint32_t> expected = predict_rows(disc(), fresh, all_weights(fresh));
  const std::vector<uint32_t> answers = predict_rows(close.model, fresh, all_weights(fresh));
  size_t differing = 0;
  for (size_t row = 0; row < fresh.size(); ++row)
    differing += answers[row] != expected[row] ? 1 : 0;
  EXPECT_NEAR(differing / 2000.0, close.disagreement, 0.015);
}

TEST(Distil, RefusesWhatItCannotReach) {
  // The rows kept apart lie where none of the others do.
  size_t made = 0;
  const Dataset rows = make_dataset(disc().features, 100, 1, [&](Row& row, std::mt19937&) {
    row = {static_cast<float>(made), made < 80 ? 0.0F : 100.0F};
    ++made;
    return 0;
  });
  EXPECT_THAT([&] { distil(disc(), rows, 0.01); },
              testing::ThrowsMessage<Refusal>(testing::HasSubstr("--max-disagreement 0.")));
  EXPECT_THAT([] { distil(disc(), square(1, 10), 0.5); }, fails_with("give more data"));
}

}  // namespace
}  // namespace offramp
