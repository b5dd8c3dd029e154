#include "formats/onnx/reader.h"

#include <algorithm>
#include <protozero/exception.hpp>
#include <ranges>
#include <set>
#include <utility>

#include "formats/json.h"
#include "formats/limits.h"
#include "formats/onnx/decision.h"
#include "formats/onnx/forms.h"
#include "formats/onnx/tensor.h"
#include "support/progress.h"
#include "support/trim.h"

namespace offramp::onnx {
namespace {

using Scope = std::map<std::string_view, Tensor>;

std::string_view metadata(const File& file, std::string_view key) {
  const auto entry = file.metadata.find(key);
  return entry == file.metadata.end() ? std::string_view() : entry->second;
}

std::vector<std::string> listed_names(std::string_view list) {
  if (list.starts_with("[\"") || list.starts_with("[ ") || list.starts_with("[\n")) {
    return parse_json(list).texts();
  }
  std::vector<std::string> names;
  for (const std::string_view name : items_of(list)) {
    check_limit(names.size() + 1, kMaxModelFeatures, "features");
    names.emplace_back(name);
  }
  return names;
}

// An input's shape for one row.
Shape row_shape(const Port& input, size_t listed_width) {
  Shape shape;
  for (const double size : input.shape) {
    shape.push_back(count_up_to(size, kMaxModelFeatures, "features"));
  }
  if (shape.size() > 1 || shape == Shape{0}) shape[0] = 1;
  if (shape == Shape{1, 0}) shape[1] = listed_width;
  if (shape.empty() || element_count(shape) == 0) {
    throw Error("its input '{}' does not say how many columns it has; export it with a shape",
                input.name);
  }
  return shape;
}

Scope bind_inputs(const File& file, Algebra& algebra) {
  const std::vector<std::string> names = listed_names(metadata(file, kNamesKey));
  const std::vector<Port>& inputs = file.graph.inputs;
  Scope scope;
  for (const Port& input : inputs) {
    const bool real = input.type == Type::kFloat || input.type == Type::kDouble;
    if (!real && !is_integer(input.type) && input.type != Type::kString &&
        input.type != Type::kBool) {
      throw Error("its input '{}' is not a tensor of floats, doubles, integers or strings",
                  input.name);
    }
    Tensor tensor{input.type, row_shape(input, names.size())};
    const size_t width = element_count(tensor.shape);
    check_limit(algebra.features.size() + width, kMaxModelFeatures, "features");
    // offramp's own files are exact for any double, though their input is a float.
    const bool rounds = tensor.single() && !algebra.is_own;
    const bool is_named =
        width == 1 && (inputs.size() > 1 || (input.name != "X" && !input.name.ends_with("input")));
    while (tensor.values.size() < width) {
      const uint32_t index = algebra.features.size();
      const Value value = algebra.add({.op = Op::kInput, .index = index});
      tensor.values.push_back(rounds ? cast(algebra, value, Type::kDouble, Type::kFloat) : value);
      algebra.features.push_back({std::string(is_named ? input.name : "")});
    }
    scope[input.name] = std::move(tensor);
  }
  if (!names.empty() && names.size() != algebra.features.size()) {
    throw Error("its metadata {} lists {} names, but it has {} features", kNamesKey, names.size(),
                algebra.features.size());
  }
  for (size_t i = 0; i < names.size(); ++i) algebra.features[i].name = names[i];
  return scope;
}

const Operator& find_operator(const Operation& operation) {
  const std::string_view domain = operation.domain;
  const bool standard = domain.empty() || domain == "ai.onnx" || domain == kMlDomain;
  if (standard || (domain == "com.microsoft" && operation.name == "CDist")) {
    for (const auto operators :
         {arithmetic_operators(), layout_operators(), preprocessing_operators(), linear_operators(),
          neighbour_operators(), tree_operators()}) {
      const auto found = std::ranges::find(operators, operation.name, &Operator::name);
      if (found != operators.end()) return *found;
    }
  }
  throw Error("its ONNX operator {}{}{} is not supported; docs/models.md lists what is", domain,
              domain.empty() ? "" : ".", operation.name);
}

// The operations that an output depends on. The rest, such as ZipMap, need no support.
std::vector<const Operation*> operations_for(const Graph& graph, std::string_view output) {
  std::vector<const Operation*> operations;
  std::set<std::string_view> needed = {output};
  const auto is_needed = [&](std::string_view name) {
    return !name.empty() && needed.contains(name);
  };
  for (const Operation& operation : graph.operations | std::views::reverse) {
    if (std::ranges::none_of(operation.outputs, is_needed)) continue;
    needed.insert(operation.inputs.begin(), operation.inputs.end());
    operations.push_back(&operation);
  }
  std::ranges::reverse(operations);
  return operations;
}

Tensor run(const Graph& graph, std::string_view output, Scope scope, Algebra& algebra) {
  const auto tensor_named = [&](std::string_view name) -> const Tensor& {
    if (scope.contains(name)) return scope.at(name);
    if (!graph.constants.contains(name)) throw Error("it is damaged: nothing computes '{}'", name);
    return scope[name] = constant(algebra, parse_tensor(graph.constants.at(name)));
  };
  for (const Operation* operation : operations_for(graph, output)) {
    Call call{algebra, *operation};
    for (const std::string_view name : operation->inputs) {
      call.inputs.push_back(name.empty() ? nullptr : &tensor_named(name));
    }
    algebra.origin = operation->name;
    Tensors results = find_operator(*operation).run(call);
    for (size_t i = 0; i < std::min(results.size(), operation->outputs.size()); ++i) {
      scope[operation->outputs[i]] = std::move(results[i]);
    }
  }
  return tensor_named(output);
}

bool uses(const Graph& graph, std::string_view name) {
  return std::ranges::count(graph.operations, name, &Operation::name) > 0;
}

Decision decide(const File& file, Algebra& algebra) {
  const Graph& graph = file.graph;
  const auto label = std::ranges::find_if(graph.outputs, [](const Port& port) {
    return is_integer(port.type) || port.type == Type::kString || port.type == Type::kBool;
  });
  const bool has_label = label != graph.outputs.end();
  const std::string_view name = has_label ? label->name : graph.outputs[0].name;
  const Tensor output = run(graph, name, bind_inputs(file, algebra), algebra);
  if (has_label) {
    if (output.values.size() == 1) return decision_of(algebra, output.values[0], output.type);
    throw Error("its output '{}' has {} labels for one row; only one class a row is supported",
                name, output.values.size());
  }
  // A network may end at its probabilities.
  if (output.values.size() > 1 &&
      (algebra.has_link || uses(graph, "Softmax") || uses(graph, "LogSoftmax"))) {
    return decision_of(algebra, algebra.apply(Op::kArgMax, output.values), Type::kInt64);
  }
  throw Error("it gives no label, so it is a regressor or a transformer; export a classifier");
}

void read_own_metadata(const File& file, Model& model) {
  const auto* scale = std::ranges::find(kScaleNames, metadata(file, kScaleKey));
  if (scale != kScaleNames.end()) model.scale = static_cast<Scale>(scale - kScaleNames.begin());
  if (!file.metadata.contains(kCategoriesKey)) return;
  const Json lists = parse_json(metadata(file, kCategoriesKey));
  if (lists.items.size() != model.features.size()) {
    throw Error("it is damaged: its metadata {} does not fit its features", kCategoriesKey);
  }
  for (size_t i = 0; i < lists.items.size(); ++i) {
    model.features[i].categories = lists.items[i].texts();
  }
}

// A split of all values from the missing ones shows that the trees learnt where to send those. If
// no split sends them left, the exporter has dropped that.
void point_out_lost_directions(std::span<const Test> tests) {
  const auto isolates_missing = [](const Test& test) { return test.cuts.empty(); };
  if (std::ranges::none_of(tests, isolates_missing) ||
      std::ranges::any_of(tests, &Test::missing_left))
    return;
  notice(
      "these trees learnt from missing values, but skl2onnx has not saved which way those go, so a "
      "row with one may get another class than in scikit-learn; docs/models.md shows how to save "
      "it");
}

Model model_of(const File& file) {
  if (file.graph.outputs.empty()) throw Error("it is cut short or damaged: it has no ONNX graph");
  Algebra algebra;
  algebra.from_sklearn = file.producer == "skl2onnx";
  algebra.is_own = file.metadata.contains(kFormatKey);
  if (algebra.is_own && metadata(file, kFormatKey) != kFormat) {
    throw Error("a later offramp wrote it, in format {}; upgrade", metadata(file, kFormatKey));
  }
  Decision decision = decide(file, algebra);
  Model model{algebra.features, std::move(decision.labels)};
  model.rule = decision.rule;
  set_form(algebra, decision.scores, model);
  if (algebra.from_sklearn) point_out_lost_directions(algebra.trees.forest().tests);

  if (algebra.is_own) {
    read_own_metadata(file, model);
  } else if (model.rule == Rule::kHighest) {
    const auto links = {"Softmax", "LogSoftmax", "Sigmoid", "ReduceLogSumExp", "Exp"};
    const auto is_used = [&](std::string_view name) { return uses(file.graph, name); };
    if (algebra.has_link || std::ranges::any_of(links, is_used)) model.scale = Scale::kLogOdds;
    even_out_votes(model);
  }
  return model;
}

}  // namespace

Model read(std::string_view bytes) {
  try {
    return model_of(parse_file(bytes));
  } catch (const protozero::exception&) {
    throw Error("it is cut short or damaged: it starts as ONNX, but does not parse");
  }
}

}  // namespace offramp::onnx
