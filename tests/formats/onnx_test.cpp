// Graphs that no exporter at hand writes, and graphs that must be refused.

#include <cmath>

#include "formats/agreement.h"
#include "formats/onnx/graph_writer.h"

namespace offramp::onnx {
namespace {

using testing::ElementsAre;
using Integers = std::vector<int64_t>;
using Reals = std::vector<double>;

// A graph of two float features, X.
class Onnx : public testing::Test {
 protected:
  Onnx() { graph.input("X", Type::kFloat, 2); }

  Model highest(std::string_view scores, const Metadata& metadata = {}) {
    graph.output(graph.operation("label", "ArgMax", {scores}, {attribute("axis", 1)}), Type::kInt64,
                 0);
    return parse_model(graph.file(metadata));
  }

  // Class 1 where the first column stands to 2.5 as `mode` says. The nodes are out of order.
  Model stump(std::string_view input, std::string_view mode, int64_t if_true = 30) {
    const std::vector<std::string_view> modes = {"LEAF", mode, "LEAF"};
    return highest(graph.operation(
        "scores", "TreeEnsembleRegressor", {input},
        {attribute("n_targets", 2), attribute("nodes_treeids", Integers{5, 5, 5}),
         attribute("nodes_nodeids", Integers{30, 10, 20}), attribute("nodes_modes", modes),
         attribute("nodes_featureids", Integers{0, 0, 0}),
         attribute("nodes_values_as_tensor", Reals{0, 2.5, 0}),
         attribute("nodes_truenodeids", Integers{0, if_true, 0}),
         attribute("nodes_falsenodeids", Integers{0, 20, 0}),
         attribute("target_treeids", Integers{5}), attribute("target_nodeids", Integers{30}),
         attribute("target_ids", Integers{1}), attribute("target_weights_as_tensor", Reals{1})}));
  }

  std::string_view with_constant(std::string_view output, std::string_view name,
                                 std::string_view input, double value) {
    const std::string constant = fmt::format("{}_constant", output);
    return graph.operation(output, name, {input, graph.constant(constant, tensor({}, {{value}}))});
  }

  GraphWriter graph;
};

// The classes of some values of the first feature.
std::string classes(const Model& model, const Reals& values) {
  std::string labels;
  for (const double value : values) labels += label_of(model, {value, 0});
  return labels;
}

class Modes : public Onnx,
              public testing::WithParamInterface<std::pair<const char*, const char*>> {};

TEST_P(Modes, CompareTheRoundedValue) {
  const auto [mode, expected] = GetParam();
  EXPECT_EQ(classes(stump("X", mode), {2.4999, 2.5 - 1e-9, 2.5 + 1e-9, 2.5001, NAN}), expected);
}

INSTANTIATE_TEST_SUITE_P(
    Onnx, Modes,
    testing::Values(std::pair("BRANCH_LEQ", "11100"), std::pair("BRANCH_LT", "10000"),
                    std::pair("BRANCH_GTE", "01110"), std::pair("BRANCH_GT", "00010"),
                    std::pair("BRANCH_EQ", "01100"), std::pair("BRANCH_NEQ", "10011")));

TEST_F(Onnx, CarriesASplitBackThroughAFallingFunction) {
  const Model model = stump(with_constant("turned", "Mul", "X", -0.5), "BRANCH_LEQ");
  EXPECT_EQ(classes(model, {-1e300, -5.0001, -5, 7, 1e300}), "00111");
}

TEST_F(Onnx, CarriesASplitBackThroughATurn) {
  const Model model = stump(graph.operation("size", "Abs", {"X"}), "BRANCH_LEQ");
  EXPECT_EQ(classes(model, {-3, -2.5, 0, 2.5, 3}), "01110");
}

TEST_F(Onnx, ReadsASetAndLabelsAsOpset5WritesThem) {
  graph.operation(
      "scores", "TreeEnsemble", {"X"},
      {attribute("n_targets", 2), attribute("tree_roots", Integers{0}),
       attribute("nodes_modes", Integers{6}), attribute("nodes_featureids", Integers{0}),
       attribute("nodes_splits", Reals{0}), attribute("membership_values", Reals{17, 6, NAN}),
       attribute("nodes_truenodeids", Integers{1}), attribute("nodes_trueleafs", Integers{1}),
       attribute("nodes_falsenodeids", Integers{0}), attribute("nodes_falseleafs", Integers{1}),
       attribute("leaf_targetids", Integers{0, 1}), attribute("leaf_weights", Reals{1, 1})});
  graph.operation("class", "ArgMax", {"scores"}, {attribute("axis", 1)});
  graph.constant("labels", tensor(std::vector<std::string>{"n", "y"}));
  graph.output(graph.operation("label", "GatherND", {"labels", "class"}), Type::kString, 0);
  EXPECT_EQ(classes(parse_model(graph.file({})), {5, 6, 6.5, 17, NAN}), "nynyn");
}

TEST_F(Onnx, NamesFeaturesFromMetadata) {
  EXPECT_THAT(feature_names(highest("X", {{kNamesKey, "ip.proto, frame.len"}})),
              ElementsAre("ip.proto", "frame.len"));
}

TEST_F(Onnx, LeavesFeaturesUnnamedWithoutMetadata) {
  EXPECT_THAT(feature_names(highest("X")), ElementsAre("", ""));
}

TEST_F(Onnx, RefusesTheWrongNumberOfNames) {
  EXPECT_THAT(([&] { highest("X", {{kNamesKey, "a,b,c"}}); }), fails_with("lists 3 names"));
}

TEST_F(Onnx, TakesTheHighestOfANetworksProbabilities) {
  graph.output(graph.operation("shares", "Softmax", {"X"}), Type::kFloat, 2);
  EXPECT_EQ(classes(parse_model(graph.file({})), {-1, 0, 1}), "100");
}

TEST_F(Onnx, RefusesAnUnknownOperatorByName) {
  EXPECT_THAT([&] { highest(graph.operation("wave", "Sin", {"X"})); }, fails_with("operator Sin"));
}

TEST_F(Onnx, NeedsNoOperatorThatTheLabelDoesNotUse) {
  graph.operation("wave", "Sin", {"X"});
  EXPECT_EQ(classes(highest("X"), {-1, 1}), "10");
}

TEST_F(Onnx, RefusesACube) {
  EXPECT_THAT([&] { highest(with_constant("cube", "Pow", "X", 3)); }, fails_with("operator Pow"));
}

TEST_F(Onnx, KeepsADivisorThatMayBeNegative) {
  graph.operation("shares", "Div", {"X", graph.operation("total", "ReduceSum", {"X"})});
  EXPECT_THAT([&] { highest("shares"); }, fails_with("operator Div"));
}

TEST_F(Onnx, RefusesATreeWithACycle) {
  EXPECT_THAT([&] { stump("X", "BRANCH_LEQ", 10); }, fails_with("cycle"));
}

TEST_F(Onnx, RefusesAHugeTensor) {
  graph.constant("shape", tensor(Integers{1 << 20, 1 << 20}));
  EXPECT_THAT([&] { highest(graph.operation("all", "ConstantOfShape", {"shape"})); },
              fails_with("which is the limit"));
}

TEST_F(Onnx, RefusesAnEndlessChain) {
  for (int i = 0; i < 100'000; ++i) graph.operation("X", "Neg", {"X"});
  EXPECT_THAT([&] { highest("X"); }, fails_with("operators in a row"));
}

}  // namespace
}  // namespace offramp::onnx
