#include <algorithm>
#include <cmath>
#include <random>

#include "formats/agreement.h"

namespace offramp {
namespace {

class RandomModels {
 public:
  explicit RandomModels(int seed) : random_(seed) {}

  Model next() {
    Model model{std::vector<Feature>(1 + below(4))};
    for (size_t i = 2 + below(4); i > 0; --i) model.labels.push_back(std::to_string(7 * i));
    model.rule = below(2) == 0 ? Rule::kHighest : Rule::kPairwise;
    model.scale = static_cast<Scale>(below(3));
    const size_t features = model.features.size();
    const size_t scores = score_count(model);
    model.form = below(2) == 0 ? Form(forest(features, scores)) : polynomial(features, scores);
    return model;
  }

 private:
  uint32_t below(size_t count) { return random_() % count; }

  // Zeros and repeats are likely, since those are what a reader might simplify away.
  double number() {
    if (below(3) == 0) return below(3) - 1.0;
    return std::ldexp(std::normal_distribution()(random_), static_cast<int>(below(40)) - 20);
  }

  offramp::Test test(size_t features) {
    offramp::Test test{below(features), {}, below(2) == 0};
    if (below(4) == 0) test.cuts.push_back(-HUGE_VAL);
    for (double cut = number(); below(3) != 0; cut += 1 + below(5)) test.cuts.push_back(cut);
    return test;
  }

  Forest forest(size_t features, size_t scores) {
    Forest forest{.bias = std::vector<double>(scores, number())};
    forest.trees.resize(1 + below(4));
    for (Tree& tree : forest.trees) {
      tree = {.nodes = {{}}, .first_score = below(scores)};
      tree.width = 1 + below(scores - tree.first_score);
      for (uint32_t i = 0; i < tree.nodes.size(); ++i) {
        const uint32_t size = tree.nodes.size();
        if (size < 12 && below(4) != 0) {
          tree.nodes[i] = {static_cast<uint32_t>(forest.tests.size()), size, size + 1};
          tree.nodes.resize(size + 2);
          forest.tests.push_back(test(features));
        } else {
          tree.nodes[i].index = tree.leaf_count();
          for (size_t n = 0; n < tree.width; ++n) tree.values.push_back(number());
        }
      }
    }
    // No cut here lies midway between two floats.
    forest.single_precision = std::ranges::all_of(forest.tests, [](const offramp::Test& test) {
      return test.cuts.empty() || std::isinf(test.cuts.back());
    });
    return forest;
  }

  Polynomial polynomial(size_t features, size_t scores) {
    Polynomial polynomial;
    const bool curved = below(2) == 0;
    while (polynomial.bias.size() < scores) {
      polynomial.bias.push_back(number());
      for (Term& term : polynomial.terms.emplace_back(features)) {
        term = curved ? Term{number(), number(), number()} : Term{.linear = number()};
      }
    }
    return polynomial;
  }

  std::mt19937 random_;
};

Model small_model() {
  return {.features = {{"a"}, {"b"}},
          .labels = {"0", "1"},
          .form = Polynomial{{0, 1}, {{{}, {}}, {{.linear = 2}, {.linear = -1}}}}};
}

TEST(Writer, RandomModelsReadBackUnchanged) {
  RandomModels models(1);
  for (int i = 0; i < 500 && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    expect_round_trip(models.next());
  }
}

TEST(Writer, KeepsAnyText) {
  Model model = small_model();
  for (const std::string text : {"Fwd Packets/s", "a,b", "[\"x\"]", " x ", "Küche\n", "", "007",
                                 "-0", "9007199254740993", "NaN"}) {
    SCOPED_TRACE(text);
    model.features[0] = {text, {"tcp", text}};
    model.labels[0] = text;
    expect_round_trip(model);
  }
}

TEST(Writer, ListsPlainNamesWithCommas) {
  EXPECT_THAT(to_onnx(small_model()), testing::HasSubstr("feature_names\x12\x03"
                                                         "a,b"));
}

TEST(Writer, LeavesALoneUnnamedFeatureUnnamed) {
  expect_round_trip({{{}}, {"0", "1"}, {}, Polynomial{{0, 1}, {{{}}, {{.linear = 2}}}}});
}

TEST(Writer, RefusesWhatItCannotStore) {
  Model model = small_model();
  std::get<Polynomial>(model.form).bias[0] = NAN;
  EXPECT_THAT([&] { to_onnx(model); }, fails_with("the weight nan"));
  model.form = Outputs();
  EXPECT_THAT([&] { to_onnx(model); }, fails_with("can be saved as ONNX"));
}

TEST(Writer, MarksItsFormat) {
  std::string file = to_onnx(small_model());
  const std::string mark = "offramp.format\x12\x01";
  file.at(file.find(mark) + mark.size()) = '2';
  EXPECT_THAT([&] { parse_model(file); }, fails_with("a later offramp wrote it, in format 2"));
}

// Files that users keep must open for ever. Never regenerate these.
TEST(Writer, FilesOfFormat1StillOpen) {
  const Model forest = read_model(source_path("fuzz/inputs/onnx/format-1-forest.onnx"));
  EXPECT_THAT(feature_names(forest), testing::ElementsAre("size", "protocol"));
  EXPECT_THAT(forest.features[1].categories, testing::ElementsAre("tcp", "udp", "icmp"));
  EXPECT_EQ(label_of(forest, {0.1, 1}), "sensor");
  EXPECT_EQ(label_of(forest, {std::nextafter(0.1, 1), 1}), "camera");
  EXPECT_EQ(label_of(forest, {NAN, 1}), "sensor");
  EXPECT_EQ(label_of(forest, {0, 2}), "hub");

  const Model pairs = read_model(source_path("fuzz/inputs/onnx/format-1-pairs.onnx"));
  EXPECT_EQ(pairs.rule, Rule::kPairwise);
  EXPECT_THAT(scores(pairs, {{3.0}}), testing::ElementsAre(4, -5, 2));
}

}  // namespace
}  // namespace offramp
