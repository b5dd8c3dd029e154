// XGBoost and LightGBM files small enough to work out by hand.

#include <cmath>

#include "formats/agreement.h"

namespace offramp {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

using Edits = std::vector<std::pair<std::string, std::string>>;

std::string edited(const Path& file, const Edits& edits) {
  std::string text = read_file(source_path("fuzz/inputs" / file));
  for (const auto& [from, to] : edits) text.replace(text.find(from), from.size(), to);
  return text;
}

// size < 100 or missing ? -1 : (protocol in {6, 17} ? 2 : 0.5), then a second round that adds 0.25.
Model xgboost(const Edits& edits = {}) { return parse_model(edited("xgboost/small.json", edits)); }

// size <= 100.5 ? -1 : (protocol in {0, 6} ? 2 : 0.5), then a leaf that adds 0.25.
Model lightgbm(const Edits& edits = {}) { return parse_model(edited("lightgbm/small.txt", edits)); }

double margin(const Model& model, double size, double protocol) {
  return scores(model, {{size, protocol}})[1];
}

TEST(Xgboost, ComparesFloatsStrictly) {
  const Model model = xgboost();
  EXPECT_EQ(margin(model, 99.99999, 6), -0.75);
  EXPECT_EQ(margin(model, 99.999999, 6), 2.25);
  EXPECT_EQ(margin(model, NAN, 6), -0.75);
  EXPECT_TRUE(std::get<Forest>(model.form).single_precision);
}

TEST(Xgboost, SendsListedCategoriesRight) {
  const Model model = xgboost();
  for (const double protocol : {6.0, 6.9, 17.0}) EXPECT_EQ(margin(model, 100, protocol), 2.25);
  for (const double protocol : {-1.0, 5.9, 7.0, 1e9}) EXPECT_EQ(margin(model, 100, protocol), 0.75);
}

TEST(Xgboost, TakesATwoClassInterceptAsAProbability) {
  for (const char* base : {"2E-1", "[2E-1]"}) {
    EXPECT_THAT(margin(xgboost({{"5E-1", base}}), 0, 0), DoubleNear(std::log(0.25) - 0.75, 1e-7));
  }
}

TEST(Xgboost, StopsAtTheBestRound) {
  const Model model = xgboost({{R"("attributes": {)", R"("attributes": {"best_iteration": "0")"}});
  EXPECT_EQ(margin(model, 0, 0), -1);
}

TEST(Xgboost, KeepsWhatItsOldClassifierSaved) {
  const Model model = xgboost(
      {{R"("attributes": {)",
        R"("attributes": {"scikit_learn": "{\"classes_\": [\"no\", \"yes\"], \"missing\": 500}")"}});
  EXPECT_THAT(model.labels, ElementsAre("no", "yes"));
  EXPECT_EQ(margin(model, 500, 6), -0.75);
  EXPECT_EQ(margin(model, 501, 6), 2.25);
}

TEST(Xgboost, IgnoresMadeUpNames) {
  EXPECT_THAT(feature_names(xgboost()), ElementsAre("size", "protocol"));
  EXPECT_THAT(feature_names(xgboost({{R"("size", "protocol")", R"("f0", "f1")"}})),
              ElementsAre("", ""));
}

TEST(Xgboost, RefusesByName) {
  const auto refuses = [](const std::string& from, const std::string& to,
                          const std::string& cause) {
    EXPECT_THAT(([&] { xgboost({{from, to}}); }), fails_with(cause)) << to;
  };
  refuses("binary:logistic", "rank:ndcg", "objective rank:ndcg");
  refuses(R"("num_target": "1")", R"("num_target": "3")", "num_target");
  refuses(R"("num_class": "0")", R"("num_class": "1E9")", "more than 4096 classes");
  refuses("[1, -1, 3, -1, -1]", "[1, -1, 0, -1, -1]", "cycle");
  refuses("[1, -1, 3, -1, -1]", "[1, -1, 9, -1, -1]", "9 is out of range for node");
  refuses("[0, 0, 1, 0, 0]", "[2, 0, 1, 0, 0]", "splits do not fit its features");
  refuses("[0.25]", "[Infinity]", "the weight inf");
}

TEST(Lightgbm, ComparesDoubles) {
  const Model model = lightgbm();
  EXPECT_EQ(margin(model, 100.5, 6), -0.75);
  EXPECT_EQ(margin(model, std::nextafter(100.5, 200), 6), 2.25);
  EXPECT_FALSE(std::get<Forest>(model.form).single_precision);
}

TEST(Lightgbm, RoundsCategoriesTowardZero) {
  const Model model = lightgbm();
  for (const double protocol : {-0.9, 0.0, 6.9}) EXPECT_EQ(margin(model, 200, protocol), 2.25);
  for (const double protocol : {-1.0, 1.0, 38.0, +NAN * 1.0})
    EXPECT_EQ(margin(model, 200, protocol), 0.75);
}

TEST(Lightgbm, HasThreeWaysWithMissingValues) {
  const auto with_type = [](const std::string& type) {
    return lightgbm({{"decision_type=2", "decision_type=" + type}});
  };
  EXPECT_EQ(margin(with_type("0"), NAN, 6), -0.75) << "NaN is zero";
  EXPECT_EQ(margin(with_type("4"), 0, 6), 2.25) << "zero is missing, and goes right";
  EXPECT_EQ(margin(with_type("4"), 1, 6), -0.75);
  EXPECT_EQ(margin(with_type("8"), NAN, 6), 2.25) << "NaN is missing, and goes right";
  EXPECT_EQ(margin(with_type("8"), 0, 6), -0.75);
}

TEST(Lightgbm, AveragesAForest) {
  EXPECT_EQ(margin(lightgbm({{"feature_names", "average_output\nfeature_names"}}), 0, 0), -0.375);
}

TEST(Lightgbm, SplitsOnThePandasValuesBehindItsCodes) {
  const Model model = lightgbm({{"pandas_categorical:null", "pandas_categorical:[[17, 58]]"}});
  EXPECT_EQ(margin(model, 200, 17), 2.25);
  for (const double protocol : {0, 6, 58}) EXPECT_EQ(margin(model, 200, protocol), 0.75);
}

TEST(Lightgbm, ReadsAFileSavedOnWindows) {
  std::string text = "\xef\xbb\xbf";
  for (const std::string& line : lines_of(edited("lightgbm/small.txt", {}))) text += line + "\r\n";
  EXPECT_EQ(to_onnx(parse_model(text)), to_onnx(lightgbm()));
}

TEST(Lightgbm, RefusesByName) {
  const auto refuses = [](const std::string& from, const std::string& to,
                          const std::string& cause) {
    EXPECT_THAT(([&] { lightgbm({{from, to}}); }), fails_with(cause)) << to;
  };
  refuses("binary sigmoid:1", "lambdarank", "objective lambdarank");
  refuses("end of trees", "", "cut short");
  refuses("right_child=1 -3", "right_child=1 0", "cycle");
  refuses("leaf_value=-1 2 0.5", "leaf_value=-1 2", "leaf_value has 2 numbers");
  refuses("threshold=100.5", "threshold=1O0", "not a number");
  refuses("pandas_categorical:null", "pandas_categorical:[[1], [2]]", "which columns");
}

}  // namespace
}  // namespace offramp
