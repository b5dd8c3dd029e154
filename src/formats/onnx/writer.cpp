// Every model is written the same way: scores in double precision, ArgMax, and a list of labels.
// The classifier operators are avoided. They hold only floats, and versions of ONNX Runtime differ
// on what they mean for two classes.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "formats/json.h"
#include "formats/model_file.h"
#include "formats/onnx/graph_writer.h"
#include "formats/validate.h"
#include "support/error.h"
#include "support/trim.h"

namespace offramp {
namespace onnx {
namespace {

using Integers = std::vector<int64_t>;
using Reals = std::vector<double>;

// The attributes of TreeEnsembleRegressor.
class TreeLists {
 public:
  void add(const Forest& forest, const Tree& tree) {
    // A test with several cuts takes a node for each, so nodes are numbered anew.
    Integers ids = {0};
    for (const Node& node : tree.nodes) {
      const size_t cuts = node.is_leaf() ? 1 : forest.tests[node.index].cuts.size();
      ids.push_back(ids.back() + std::max<size_t>(cuts, 1));
    }
    for (size_t i = 0; const Node& node : tree.nodes) {
      if (node.is_leaf()) {
        add_leaf(ids[i++], tree.first_score, tree.leaf(node.index));
      } else {
        add_chain(ids[i++], forest.tests[node.index], ids[node.left], ids[node.right]);
      }
    }
    ++tree_;
  }

  std::vector<std::string> attributes(const Reals& bias) const {
    return {attribute("n_targets", std::ssize(bias)),
            attribute("base_values_as_tensor", bias),
            attribute("nodes_treeids", trees_),
            attribute("nodes_nodeids", ids_),
            attribute("nodes_modes", modes_),
            attribute("nodes_featureids", features_),
            attribute("nodes_values_as_tensor", thresholds_),
            attribute("nodes_truenodeids", if_true_),
            attribute("nodes_falsenodeids", if_false_),
            attribute("nodes_missing_value_tracks_true", if_missing_),
            attribute("target_treeids", leaf_trees_),
            attribute("target_nodeids", leaf_ids_),
            attribute("target_ids", targets_),
            attribute("target_weights_as_tensor", weights_)};
  }

 private:
  struct Row {
    std::string_view mode;
    int64_t feature = 0;
    double threshold = 0;
    int64_t if_true = 0;
    int64_t if_false = 0;
    bool if_missing = false;
  };

  void add_node(int64_t id, const Row& row) {
    trees_.push_back(tree_);
    ids_.push_back(id);
    modes_.push_back(row.mode);
    features_.push_back(row.feature);
    thresholds_.push_back(row.threshold);
    if_true_.push_back(row.if_true);
    if_false_.push_back(row.if_false);
    if_missing_.push_back(row.if_missing);
  }

  void add_leaf(int64_t id, int64_t target, std::span<const double> values) {
    add_node(id, {"LEAF"});
    for (const double value : values) {
      leaf_trees_.push_back(tree_);
      leaf_ids_.push_back(id);
      targets_.push_back(target++);
      weights_.push_back(value);
    }
  }

  // Each cut sends what is at or below it to one side, in turn, and the rest on to the next cut.
  void add_chain(int64_t id, const Test& test, int64_t left, int64_t right) {
    const Reals& cuts = test.cuts.empty() ? Reals{HUGE_VAL} : test.cuts;
    for (size_t i = 0; i < cuts.size(); ++i, ++id) {
      const bool to_left = i % 2 == 0;
      const int64_t next = i + 1 < cuts.size() ? id + 1 : (to_left ? right : left);
      add_node(id, {"BRANCH_LEQ", test.feature, cuts[i], to_left ? left : right, next,
                    to_left == test.missing_left});
    }
  }

  int64_t tree_ = 0;
  Integers trees_, ids_, features_, if_true_, if_false_, if_missing_;
  std::vector<std::string_view> modes_;
  Reals thresholds_;
  Integers leaf_trees_, leaf_ids_, targets_;
  Reals weights_;
};

std::string_view cast(GraphWriter& graph, std::string_view output, std::string_view input,
                      Type type) {
  return graph.operation(output, "Cast", {input}, {attribute("to", static_cast<int64_t>(type))});
}

std::string_view write_scores(GraphWriter& graph, const Forest& forest) {
  TreeLists lists;
  for (const Tree& tree : forest.trees) lists.add(forest, tree);
  graph.operation("leaves", "TreeEnsembleRegressor", {"row"}, lists.attributes(forest.bias));
  return cast(graph, "sums", "leaves", Type::kDouble);
}

std::string_view write_scores(GraphWriter& graph, const Polynomial& polynomial) {
  const Integers shape = {std::ssize(polynomial.terms[0]), std::ssize(polynomial.terms)};
  const auto matrix = [&](double Term::* part) {
    Reals values;
    for (int64_t feature = 0; feature < shape[0]; ++feature) {
      for (const std::vector<Term>& terms : polynomial.terms)
        values.push_back(terms[feature].*part);
    }
    return values;
  };
  const auto all_zero = [](const Reals& values) { return values == Reals(values.size()); };
  const Reals centres = matrix(&Term::centre);
  const Reals squares = matrix(&Term::square);
  graph.constant("linear", tensor(shape, matrix(&Term::linear)));
  graph.constant("bias", tensor({{shape[1]}}, polynomial.bias));

  if (all_zero(centres) && all_zero(squares)) {
    graph.operation("total", "MatMul", {"row", "linear"});
  } else {
    graph.operation("column", "Unsqueeze", {"row", graph.constant("last", tensor(Integers{2}))});
    graph.operation("offset", "Sub", {"column", graph.constant("centre", tensor(shape, centres))});
    graph.operation("bend", "Mul", {"offset", graph.constant("square", tensor(shape, squares))});
    graph.operation("slope", "Add", {"linear", "bend"});
    graph.operation("terms", "Mul", {"offset", "slope"});
    graph.operation("total", "ReduceSum", {"terms", graph.constant("middle", tensor(Integers{1}))},
                    {attribute("keepdims", 0)});
  }
  return graph.operation("sums", "Add", {"total", "bias"});
}

// Class j starts with a vote from each pair (i, j), and a score above zero moves that vote to i.
std::string_view write_votes(GraphWriter& graph, std::string_view scores, int64_t classes) {
  Reals moves;
  Reals start(classes);
  for (int64_t i = 0; i < classes; ++i) {
    for (int64_t j = i + 1; j < classes; ++j) {
      Reals move(classes);
      move[i] = 1;
      move[j] = -1;
      moves.insert(moves.end(), move.begin(), move.end());
      ++start[j];
    }
  }
  graph.constant("moves", tensor({{std::ssize(moves) / classes, classes}}, moves));
  graph.operation("above", "Greater", {scores, graph.constant("zero", tensor({}, {{0.0}}))});
  graph.operation("moved", "MatMul", {cast(graph, "wins", "above", Type::kDouble), "moves"});
  return graph.operation("votes", "Add",
                         {"moved", graph.constant("start", tensor({{classes}}, start))});
}

// The labels as numbers, if they all read back as the same text.
std::optional<Integers> as_integers(const std::vector<std::string>& labels) {
  constexpr int64_t kExact = int64_t{1} << 53;
  Integers numbers;
  for (const std::string& label : labels) {
    int64_t number = 0;
    std::from_chars(label.data(), label.data() + label.size(), number);
    if (std::to_string(number) != label || number >= kExact || number <= -kExact) return {};
    numbers.push_back(number);
  }
  return numbers;
}

Metadata metadata_of(const Model& model) {
  Metadata metadata = {{kFormatKey, std::string(kFormat)},
                       {kScaleKey, std::string(kScaleNames[static_cast<size_t>(model.scale)])}};
  const std::vector<std::string> names = feature_names(model);
  const bool plain = std::ranges::none_of(names, [](const std::string& name) {
    return name.empty() || name != trim(name) || name.find_first_of(", [") != name.npos;
  });
  if (names != std::vector<std::string>(names.size())) {
    metadata.emplace_back(kNamesKey,
                          plain ? fmt::to_string(fmt::join(names, ",")) : json_list(names));
  }
  std::vector<std::string> lists;
  lists.reserve(names.size());
  for (const Feature& feature : model.features) lists.push_back(json_list(feature.categories));
  if (lists != std::vector<std::string>(lists.size(), "[]")) {
    metadata.emplace_back(kCategoriesKey, fmt::format("[{}]", fmt::join(lists, ",")));
  }
  return metadata;
}

std::string write(const Model& model) {
  GraphWriter graph;
  graph.input("X", Type::kFloat, model.features.size());
  cast(graph, "row", "X", Type::kDouble);
  const auto* forest = std::get_if<Forest>(&model.form);
  std::string_view scores =
      forest ? write_scores(graph, *forest) : write_scores(graph, std::get<Polynomial>(model.form));
  if (model.rule == Rule::kPairwise) scores = write_votes(graph, scores, std::ssize(model.labels));

  const std::optional<Integers> numbers = as_integers(model.labels);
  graph.constant("labels", numbers ? tensor(*numbers) : tensor(model.labels));
  graph.operation("class", "ArgMax", {scores}, {attribute("axis", 1), attribute("keepdims", 0)});
  graph.output(graph.operation("label", "Gather", {"labels", "class"}),
               numbers ? Type::kInt64 : Type::kString, 0);

  if (model.scale == Scale::kLogOdds) scores = graph.operation("shares", "Softmax", {scores});
  const std::string_view name = model.scale == Scale::kOther ? "scores" : "probabilities";
  graph.output(cast(graph, name, scores, Type::kFloat), Type::kFloat, model.labels.size());
  return graph.file(metadata_of(model));
}

bool is_writable(const Model& model) {
  if (!model.layers.empty()) return false;
  const auto* forest = std::get_if<Forest>(&model.form);
  if (!forest) return std::holds_alternative<Polynomial>(model.form);
  return std::ranges::all_of(forest->trees, [](const Tree& tree) { return tree.linear.empty(); });
}

}  // namespace
}  // namespace onnx

std::string to_onnx(const Model& model) {
  if (!onnx::is_writable(model)) {
    throw Error("only trees, linear models, naive Bayes and k-means can be saved as ONNX");
  }
  validate(model);
  return onnx::write(model);
}

}  // namespace offramp
