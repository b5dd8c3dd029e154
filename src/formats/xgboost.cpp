#include "formats/xgboost.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "formats/boosting.h"
#include "formats/forest_builder.h"
#include "formats/limits.h"
#include "support/progress.h"

namespace offramp {
namespace {

using Numbers = std::vector<double>;

// XGBoost's numbers are floats, and its text holds just enough digits to tell which.
double as_float(double x) { return static_cast<float>(x); }

// Its settings are strings.
double setting(const Json& object, std::string_view name, double if_absent) {
  return object.find(name) ? parse_number(object.at(name).text, name) : if_absent;
}

const Numbers& list_of(const Json& object, std::string_view name, size_t size) {
  const Numbers& numbers = object.at(name).numbers;
  if (numbers.size() == size) return numbers;
  throw Error("it is damaged: {} has {} numbers, and not {}", name, numbers.size(), size);
}

// The cut that stands for `float(x) < bound`.
double cut_below(float bound) { return cut_of_float(std::nextafter(bound, -HUGE_VALF)); }

// What the splits must know of how rows were given to XGBoost.
struct Inputs {
  std::map<uint32_t, Numbers> values_of_codes;  // Of features that were categories of numbers.
  float missing = NAN;                          // A value that also counts as missing.

  Test test(uint32_t feature, Numbers candidates, bool missing_left,
            const std::function<bool(float)>& goes_left) const {
    if (!std::isnan(missing))
      candidates.insert(candidates.end(), {cut_below(missing), cut_of_float(missing)});
    const Test result = test_of(feature, std::move(candidates), [&](float x) {
      return std::isnan(x) || x == missing ? missing_left : goes_left(x);
    });
    const auto values = values_of_codes.find(feature);
    return values == values_of_codes.end() ? result : test_of_values(result, values->second);
  }
};

// The categories of each categorical split, in ascending order.
std::map<size_t, Numbers> category_sets(const Json& tree) {
  const Numbers& nodes = tree.get("categories_nodes").numbers;
  std::map<size_t, Numbers> sets;
  size_t total = 0;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Numbers& all = tree.at("categories").numbers;
    const size_t start = index_below(list_of(tree, "categories_segments", nodes.size())[i],
                                     all.size() + 1, "category set");
    const size_t size = index_below(list_of(tree, "categories_sizes", nodes.size())[i],
                                    all.size() - start + 1, "category set");
    index_below(total += size, all.size() + 1, "category set");
    Numbers& set = sets[index_below(nodes[i], kMaxTreeNodes, "node")];
    for (const double category : std::span(all).subspan(start, size)) {
      set.push_back(index_below(category, 1 << 24, "category"));
    }
    std::ranges::sort(set);
  }
  return sets;
}

// The listed categories go right. A value is first rounded down.
Test category_test(const Inputs& inputs, uint32_t feature, const Numbers& set, bool missing_left) {
  Numbers candidates;
  for (const double category : set) {
    candidates.insert(candidates.end(), {cut_below(category), cut_below(category + 1)});
  }
  return inputs.test(feature, std::move(candidates), missing_left,
                     [&](float x) { return !std::ranges::binary_search(set, std::floor(x)); });
}

// A leaf of one value keeps it in place of a threshold. Longer ones are in a list by node, or from
// XGBoost 3.2 in a list by leaf, whose number takes the place of the right child.
std::span<const double> leaf_values(const Json& tree, size_t node, size_t width) {
  const bool by_leaf = width > 1 && tree.find("leaf_weights");
  const Numbers& all = tree.at(width == 1 ? "split_conditions"
                               : by_leaf  ? "leaf_weights"
                                          : "base_weights")
                           .numbers;
  const double place = by_leaf ? tree.at("right_children").numbers[node] : node;
  return std::span(all).subspan(index_below(place, all.size() / width, "leaf") * width, width);
}

Tree read_tree(const Json& json, double weight, const Inputs& inputs, ForestBuilder& builder) {
  const Numbers& lefts = json.at("left_children").numbers;
  const size_t size = lefts.size();
  const Numbers& rights = list_of(json, "right_children", size);
  const Numbers& features = list_of(json, "split_indices", size);
  const Numbers& bounds = list_of(json, "split_conditions", size);
  const Numbers& missing_left = list_of(json, "default_left", size);
  const Numbers& types = json.get("split_type").numbers;
  std::map<size_t, Numbers> sets = category_sets(json);
  const double vector = setting(json.at("tree_param"), "size_leaf_vector", 1);
  const size_t width = std::max<size_t>(count_up_to(vector, kMaxModelClasses, "classes"), 1);

  const auto test_at = [&](size_t node) {
    const uint32_t feature = index_below(features[node], kMaxModelFeatures, "feature");
    if (node < types.size() && types[node] != 0) {
      return category_test(inputs, feature, sets[node], missing_left[node] != 0);
    }
    const float bound = bounds[node];
    return inputs.test(feature, {cut_below(bound)}, missing_left[node] != 0,
                       [&](float x) { return x < bound; });
  };
  const auto describe = [&](size_t node, Tree& tree) -> std::optional<Split> {
    if (lefts[node] != -1) {
      return Split{test_at(node), index_below(lefts[node], size, "node"),
                   index_below(rights[node], size, "node")};
    }
    for (const double value : leaf_values(json, node, width)) {
      tree.values.push_back(as_float(value) * weight);
    }
    return {};
  };
  Tree tree = builder.grow(index_below(0, size, "node"), size, describe);
  tree.width = width;
  return tree;
}

// After early stopping, the rounds past the best one are saved but not used.
size_t trees_in_use(const Json& learner, const Json& model, size_t groups) {
  const size_t trees = model.at("trees").items.size();
  const double best = setting(learner.get("attributes"), "best_iteration", -1);
  if (best == -1) return trees;
  const Numbers& starts = model.get("iteration_indptr").numbers;
  const double parallel = setting(model.get("gbtree_model_param"), "num_parallel_tree", 0);
  // Before XGBoost 1.6 only best_ntree_limit tells how many trees a round has for each class.
  double used = (best + 1) * parallel * groups;
  if (parallel == 0)
    used = setting(learner.at("attributes"), "best_ntree_limit", best + 1) * groups;
  if (!starts.empty())
    used = starts[index_below(std::min(best + 1, starts.size() - 1.0), starts.size(), "round")];
  return index_below(std::min<double>(used, trees), trees + 1, "best_iteration");
}

// From XGBoost 3.1, the categories of a data frame's columns: strings as in Arrow, or numbers.
void read_categories(const Json& encodings, Model& model, Inputs& inputs) {
  for (size_t i = 0; i < encodings.items.size(); ++i) {
    const size_t feature = index_below(i, model.features.size(), "feature");
    const Numbers& values = encodings.items[i].get("values").numbers;
    const Numbers& offsets = encodings.items[i].get("offsets").numbers;
    if (offsets.empty() && !values.empty()) inputs.values_of_codes[feature] = values;
    for (size_t code = 0; code + 1 < offsets.size(); ++code) {
      const size_t end = index_below(offsets[code + 1], values.size() + 1, "category");
      std::string& text = model.features[feature].categories.emplace_back();
      for (size_t at = index_below(offsets[code], end + 1, "category"); at < end; ++at) {
        text += static_cast<char>(index_below(values[at] + 256, 512, "letter"));
      }
    }
  }
}

Forest read_forest(const Json& learner, Numbers bias, size_t groups, Inputs inputs, Model& model) {
  const Json& booster = learner.at("gradient_booster");
  const Json& json = (booster.find("gbtree") ? booster.at("gbtree") : booster).at("model");
  const std::vector<Json>& trees = json.at("trees").items;
  const Numbers& classes = list_of(json, "tree_info", trees.size());
  const Json& dart = booster.find("weight_drop") ? booster : json;
  const bool is_dart = !dart.get("weight_drop").numbers.empty();

  const Json& encodings = json.get("cats").get("enc");
  read_categories(encodings, model, inputs);
  if (encodings.items.empty() &&
      std::ranges::count(learner.get("feature_types").texts(), "c") > 0) {
    notice("this XGBoost model does not list its categories, so rows must hold their codes");
  }

  ForestBuilder builder;
  for (size_t i = 0, used = trees_in_use(learner, json, groups); i < used; ++i) {
    const double weight = is_dart ? as_float(list_of(dart, "weight_drop", trees.size())[i]) : 1;
    Tree tree = read_tree(trees[i], weight, inputs, builder);
    tree.first_score = index_below(classes[i], groups, "class") + (groups == 1);
    builder.add(std::move(tree));
  }
  return std::move(builder).finish(std::move(bias));
}

// The weights come feature by feature, and the intercepts last.
Polynomial read_linear(const Json& json, Numbers bias, size_t groups, size_t features) {
  check_limit(features * groups, kMaxModelParts, "weights");
  const Numbers& weights = list_of(json, "weights", (features + 1) * groups);
  // This booster starts every class from the first class's base_score.
  if (groups > 1) bias = Numbers(groups, bias[0]);
  Polynomial polynomial{std::move(bias)};
  polynomial.terms.assign(polynomial.bias.size(), std::vector<Term>(features));
  for (size_t group = 0; group < groups; ++group) {
    const size_t score = group + (groups == 1);
    for (size_t i = 0; i < features; ++i) {
      polynomial.terms[score][i].linear = as_float(weights[i * groups + group]);
    }
    polynomial.bias[score] += as_float(weights[features * groups + group]);
  }
  return polynomial;
}

// The scores before any tree. A base_score is in the units of the objective's output.
Numbers intercepts(const std::string& objective, const Json& parameters, size_t groups) {
  Numbers base = parse_numbers(parameters.at("base_score").text, "base_score");
  std::ranges::transform(base, base.begin(), as_float);
  if (base.size() == 1) base = Numbers(groups, base[0]);
  const bool multi = objective == "multi:softprob" || objective == "multi:softmax";
  if (base.size() != groups || multi != (groups > 1)) {
    throw Error("it is damaged: its objective or base_score does not fit its num_class");
  }
  if (multi) return base;
  if (objective == "binary:logistic" || objective == "reg:logistic") {
    return {0, std::log(base[0] / (1 - base[0]))};
  }
  if (objective == "binary:hinge") return {0, base[0]};
  // XGBClassifier compares every two-class output with a half, even a raw margin.
  if (objective == "binary:logitraw") return {0, base[0] - 0.5};
  throw Error("its XGBoost objective {} is not a classifier's; train it with binary:* or multi:*",
              objective);
}

// Before XGBoost 2.0, XGBClassifier saved its labels and its value for "missing".
void read_wrapper(const Json& attributes, Model& model, Inputs& inputs) {
  if (!attributes.find("scikit_learn")) return;
  const Json wrapper = parse_json(attributes.at("scikit_learn").text);
  for (const double missing : wrapper.get("missing").numbers) inputs.missing = missing;
  std::vector<std::string> labels = wrapper.get("classes_").texts();
  for (const double label : wrapper.get("classes_").numbers)
    labels.push_back(fmt::format("{}", label));
  if (labels.size() == model.labels.size()) model.labels = std::move(labels);
}

}  // namespace

Model read_xgboost(const Json& file) {
  const Json& learner = file.at("learner");
  const Json& parameters = learner.at("learner_model_param");
  if (setting(parameters, "num_target", 1) != 1) {
    throw Error("its XGBoost setting num_target is not supported; train it on one label a row");
  }
  const size_t groups = std::max<size_t>(
      count_up_to(setting(parameters, "num_class", 0), kMaxModelClasses, "classes"), 1);
  const size_t features =
      count_up_to(setting(parameters, "num_feature", 0), kMaxModelFeatures, "features");
  const std::string& objective = learner.at("objective").at("name").text;
  Numbers bias = intercepts(objective, parameters, groups);

  Model model{features_named(learner.get("feature_names").texts(), features, "f"),
              numbered_labels(bias.size())};
  model.scale = objective == "binary:hinge" ? Scale::kOther : Scale::kLogOdds;
  Inputs inputs;
  read_wrapper(learner.get("attributes"), model, inputs);

  const Json& booster = learner.at("gradient_booster");
  const std::string& name = booster.at("name").text;
  if (name == "gbtree" || name == "dart") {
    model.form = read_forest(learner, std::move(bias), groups, std::move(inputs), model);
  } else if (name == "gblinear" && std::isnan(inputs.missing)) {
    model.form = read_linear(booster.at("model"), std::move(bias), groups, features);
  } else {
    throw Error("its XGBoost booster {} is not supported with these settings", name);
  }
  return model;
}

}  // namespace offramp
