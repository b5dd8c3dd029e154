#include "train/learners/learn.h"

#include <cmath>

#include "dataset/metrics.h"
#include "datasets.h"
#include "formats/model_file.h"
#include "harness/harness.h"
#include "model/evaluate.h"

namespace offramp {
namespace {

constexpr Kind kKinds[] = {Kind::kTree, Kind::kForest, Kind::kBoost,
                           Kind::kSvm,  Kind::kBayes,  Kind::kKmeans};

// Clouds at the corners of a triangle, on very different scales, and a feature that never varies.
Dataset clouds(unsigned classes) {
  return make_dataset({{"x"}, {"y"}, {"same"}}, 600, 1, [=](Row& row, std::mt19937& random) {
    std::normal_distribution<float> noise(0, 0.12F);
    const unsigned corner = random() % classes;
    row = {4e4F + 1e4F * (noise(random) + (corner == 1 ? 1.0F : 0.0F)),
           0.01F * (noise(random) - (corner == 2 ? 1.0F : 0.0F)), 7};
    return corner;
  });
}

TEST(Learn, EveryKindLearnsAndIsSavedUnchanged) {
  for (const unsigned classes : {2, 3}) {
    const Dataset data = clouds(classes);
    for (const Kind kind : kKinds) {
      SCOPED_TRACE(describe(default_recipe(kind)));
      const Model model = learn(data, default_recipe(kind), weights_of(data, {kFit}));
      EXPECT_GT(accuracy(confusion_of(model, data, weights_of(data, {kTest}))), 0.97);
      const Model saved = parse_model(to_onnx(model));
      EXPECT_EQ(saved.features, data.features);
      EXPECT_EQ(saved.labels, data.labels);
      EXPECT_EQ(predict_rows(saved, data, all_weights(data)),
                predict_rows(model, data, all_weights(data)));
    }
  }
}

// Any of the copies would serve a split, so only the order of trial decides.
TEST(Learn, TheOrderOfColumnsDoesNotMatter) {
  const Dataset data =
      make_dataset({{"b"}, {"a"}, {"c"}, {"d"}}, 300, 1, [](Row& row, std::mt19937& random) {
        row[0] = row[1] = static_cast<float>(random() % 9);
        row[2] = row[3] = static_cast<float>(random() % 9);
        return static_cast<unsigned>(row[0] + row[2]) / 5;
      });
  const Dataset turned = with_columns(data, std::vector<size_t>{3, 2, 1, 0});
  for (const Kind kind : {Kind::kTree, Kind::kForest, Kind::kBoost}) {
    EXPECT_EQ(scores(learn(data, default_recipe(kind), all_weights(data)),
                     std::vector{0.0, 8.0, 1.0, 7.0}),
              scores(learn(turned, default_recipe(kind), all_weights(turned)),
                     std::vector{7.0, 1.0, 8.0, 0.0}));
  }
}

TEST(Learn, TreesCannotSeePadding) {
  const Dataset data = make_dataset({{"frame.len"}}, 2000, 1, [](Row& row, std::mt19937& random) {
    row[0] = static_cast<float>(42 + random() % 60);
    return static_cast<unsigned>(row[0]) / 8;
  });
  for (const Kind kind : {Kind::kTree, Kind::kForest, Kind::kBoost}) {
    const Model model = learn(data, default_recipe(kind), all_weights(data));
    for (int length = 0; length < 60; ++length) {
      EXPECT_EQ(scores(model, std::vector<double>{1.0 * length}), scores(model, std::vector{60.0}));
    }
    EXPECT_EQ(model.labels[predict(model, std::vector{90.0})], "11");
  }
}

// With n rows at each of -1 and +1, the cost w^2 / 2 + 2n (1 - w)^2 is least at w = 4n / (4n + 1).
TEST(Learn, SvmFindsTheKnownOptimum) {
  unsigned made = 0;
  const Dataset data = make_dataset({{"x"}}, 6, 1, [&](Row& row, std::mt19937&) {
    row[0] = made % 2 == 0 ? 10 : 30;
    return made++ % 2;
  });
  const Model model = learn(data, default_recipe(Kind::kSvm), all_weights(data));
  EXPECT_NEAR(scores(model, std::vector{30.0})[1], 12.0 / 13, 1e-6);
  EXPECT_NEAR(scores(model, std::vector{20.0})[1], 0, 1e-6);
}

TEST(Learn, KMeansNeedsNoLabels) {
  const Dataset data = clouds(3);
  const Model model = learn(data, {.kind = Kind::kKmeans, .clusters = 3}, all_weights(data));
  for (const auto& row : confusion_of(model, data, all_weights(data)).counts) {
    EXPECT_GT(std::ranges::max(row), 170);
  }
}

// The classes' means, 2 and 30, would part them at 16, and Lloyd's steps would end at 6 and 100.
TEST(Learn, KMeansWithLabelsPartsTheClasses) {
  unsigned made = 0;
  const Dataset data = make_dataset({{"x"}}, 1000, 1, [&](Row& row, std::mt19937&) {
    const float values[] = {1, 1, 2, 3, 3, 12, 12, 13, 13, 100};
    row[0] = values[made % 10];
    return made++ % 10 / 5;
  });
  const Model model = learn(data, default_recipe(Kind::kKmeans), all_weights(data));
  EXPECT_EQ(accuracy(confusion_of(model, data, all_weights(data))), 1);
}

// Beside the third class's spread, a wide smoothing would blur the first two into one.
TEST(Learn, BayesTellsCloseClassesApartBesideAWideOne) {
  const Dataset data = make_dataset({{"x"}}, 600, 1, [](Row& row, std::mt19937& random) {
    const unsigned class_number = random() % 3;
    row[0] = static_cast<float>(class_number == 2 ? 1000 + random() % 9000 : 10 * class_number);
    return class_number;
  });
  const Model model = learn(data, default_recipe(Kind::kBayes), all_weights(data));
  EXPECT_EQ(accuracy(confusion_of(model, data, all_weights(data))), 1);
}

TEST(Learn, AValueAboveAllThatWereSeenIsNotMissing) {
  const Dataset data = make_dataset({{"gap"}}, 50, 1, [](Row& row, std::mt19937& random) {
    row[0] = random() % 2 == 0 ? NAN : static_cast<float>(random() % 5);
    return std::isnan(row[0]) ? 1 : 0;
  });
  const Model model = learn(data, default_recipe(Kind::kTree), all_weights(data));
  EXPECT_EQ(predict(parse_model(to_onnx(model)), std::vector{99.0}), 0);
}

TEST(Learn, OnlyTreesTakeMissingValues) {
  const Dataset data = make_dataset({{"gap"}}, 200, 1, [](Row& row, std::mt19937& random) {
    const float values[] = {-HUGE_VALF, 1, 5, HUGE_VALF, NAN};
    row[0] = values[random() % 5];
    return row[0] > 2 ? 1 : 0;
  });
  for (const Kind kind : kKinds) {
    const auto learnt = [&] { return learn(data, default_recipe(kind), all_weights(data)); };
    if (has_trees(kind)) {
      EXPECT_EQ(accuracy(confusion_of(parse_model(to_onnx(learnt())), data, all_weights(data))), 1);
    } else {
      EXPECT_THAT(learnt, fails_with("--ignore 'gap'"));
    }
  }
}

}  // namespace
}  // namespace offramp
