#include "formats/lightgbm.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

#include "formats/boosting.h"
#include "formats/forest_builder.h"
#include "formats/json.h"
#include "formats/limits.h"

namespace offramp {
namespace {

using Numbers = std::vector<double>;

// LightGBM takes any value this near to zero for zero.
constexpr double kZero = 1e-35F;

// A split's decision_type is these bits.
constexpr size_t kCategorical = 1;
constexpr size_t kDefaultLeft = 2;
constexpr size_t kZeroIsMissing = 4;
constexpr size_t kNanIsMissing = 8;

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

// The rest of the line that starts so.
std::string_view line_after(std::string_view text, std::string_view start) {
  const size_t place = text.find(fmt::format("\n{}", start));
  text.remove_prefix(place == text.npos ? text.size() : place + 1 + start.size());
  return take_line(text);
}

// The `key=value` lines of the header, or of one tree.
class Section {
 public:
  // Takes lines up to and including the one that starts the next tree or ends them all.
  explicit Section(std::string_view& text) {
    while (true) {
      if (text.empty()) throw Error("it is cut short: the line 'end of trees' is missing");
      const std::string_view line = take_line(text);
      is_last_ = line == "end of trees";
      if (is_last_ || line.starts_with("Tree=")) return;
      const size_t equals = std::min(line.find('='), line.size());
      values_[line.substr(0, equals)] = line.substr(std::min(equals + 1, line.size()));
      check_limit(values_.size(), 32, "keys in a section");
    }
  }

  bool is_last() const { return is_last_; }
  bool has(std::string_view key) const { return values_.contains(key); }
  std::string_view text(std::string_view key) const { return has(key) ? values_.at(key) : ""; }
  double number(std::string_view key) const { return parse_number(text(key), key); }
  Numbers numbers(std::string_view key) const { return parse_numbers(text(key), key); }
  Numbers numbers(std::string_view key, size_t count) const {
    Numbers list = numbers(key);
    if (list.size() == count) return list;
    throw Error("it is damaged: {} has {} numbers, and not {}", key, list.size(), count);
  }
  std::vector<std::string> words(std::string_view key) const {
    std::vector<std::string> list;
    for (const auto word : std::views::split(text(key), ' ')) {
      check_limit(list.size() + 1, kMaxModelFeatures, "features");
      if (!word.empty()) list.emplace_back(word.begin(), word.end());
    }
    return list;
  }

 private:
  std::map<std::string_view, std::string_view> values_;
  bool is_last_ = false;
};

Test numeric_test(uint32_t feature, double threshold, size_t type) {
  return test_of(feature, {threshold, just_below(-kZero), kZero}, [&](double x) {
    if (std::abs(x) <= kZero || (std::isnan(x) && !(type & kNanIsMissing))) x = 0;
    const bool missing = std::isnan(x) || (x == 0 && (type & kZeroIsMissing));
    return missing ? (type & kDefaultLeft) != 0 : x <= threshold;
  });
}

// The categories whose bits are set go left. A value is first rounded toward zero.
Test category_test(uint32_t feature, std::span<const double> words) {
  Numbers members;
  Numbers candidates;
  for (size_t i = 0; i < words.size(); ++i) {
    for (size_t bits = index_below(words[i], size_t{1} << 32, "category set"); bits != 0;
         bits &= bits - 1) {
      const double category = members.emplace_back(i * 32 + std::countr_zero(bits));
      candidates.push_back(category == 0 ? -1 : just_below(category));
      candidates.push_back(just_below(category + 1));
    }
    check_limit(members.size(), kMaxModelFeatures, "categories in one split");
  }
  return test_of(feature, std::move(candidates), [&](double x) {
    return !std::isnan(x) && std::ranges::binary_search(members, std::trunc(x));
  });
}

std::vector<LinearLeaf> linear_leaves(const Section& section, size_t leaves, double factor) {
  std::vector<LinearLeaf> result;
  if (!section.has("is_linear") || section.number("is_linear") == 0) return result;
  const Numbers constants = section.numbers("leaf_const", leaves);
  const Numbers counts = section.numbers("num_features", leaves);
  const Numbers features = section.numbers("leaf_features");
  const Numbers weights = section.numbers("leaf_coeff", features.size());
  for (size_t i = 0, next = 0; i < leaves; ++i) {
    LinearLeaf& leaf = result.emplace_back(constants[i] * factor);
    for (size_t n = index_below(counts[i], features.size() - next + 1, "num_features"); n > 0;
         --n) {
      leaf.features.push_back(index_below(features[next], kMaxModelFeatures, "feature"));
      leaf.weights.push_back(weights[next++] * factor);
    }
  }
  return result;
}

// For each feature that was a pandas category of numbers, the value of each code.
using Codes = std::map<uint32_t, Numbers>;

Tree read_tree(const Section& section, double factor, const Codes& codes, ForestBuilder& builder) {
  const size_t leaves = count_up_to(section.number("num_leaves"), kMaxTreeNodes, "tree nodes");
  const size_t splits = index_below(leaves - 1.0, leaves, "num_leaves");
  const Numbers values = section.numbers("leaf_value", leaves);
  const Numbers features = section.numbers("split_feature", splits);
  const Numbers thresholds = section.numbers("threshold", splits);
  const Numbers types = section.numbers("decision_type", splits);
  const Numbers lefts = section.numbers("left_child", splits);
  const Numbers rights = section.numbers("right_child", splits);
  const Numbers set_bounds = section.numbers("cat_boundaries");
  const Numbers sets = section.numbers("cat_threshold");
  const std::vector<LinearLeaf> linear = linear_leaves(section, leaves, factor);

  size_t words_used = 0;
  const auto test_at = [&](size_t node) {
    const uint32_t feature = index_below(features[node], kMaxModelFeatures, "feature");
    const size_t type = index_below(types[node], kZeroIsMissing + kNanIsMissing, "decision_type");
    if (!(type & kCategorical)) return numeric_test(feature, thresholds[node], type);
    const size_t set =
        index_below(thresholds[node], std::max<size_t>(set_bounds.size(), 1) - 1, "category set");
    const size_t end = index_below(set_bounds[set + 1], sets.size() + 1, "category set");
    const size_t start = index_below(set_bounds[set], end + 1, "category set");
    index_below(words_used += end - start, sets.size() + 1, "category set");
    return category_test(feature, std::span(sets).subspan(start, end - start));
  };
  // Leaf i is the child -1 - i. Here the leaves follow the splits.
  const auto child = [&](double number) {
    return number < 0 ? splits + index_below(-1 - number, leaves, "leaf")
                      : index_below(number, splits, "node");
  };
  std::vector<bool> reached(leaves);
  return builder.grow(0, splits, [&](size_t node, Tree& tree) -> std::optional<Split> {
    if (node >= splits) {
      if (reached[node - splits]) throw Error("it is damaged: a tree has a cycle or a shared leaf");
      reached[node - splits] = true;
      tree.values.push_back(values[node - splits] * factor);
      if (!linear.empty()) tree.linear.push_back(linear[node - splits]);
      return {};
    }
    Test test = test_at(node);
    if (codes.contains(test.feature)) test = test_of_values(test, codes.at(test.feature));
    return Split{std::move(test), child(lefts[node]), child(rights[node])};
  });
}

// The file lists the categories of each pandas column, but not which columns those are. They are
// the categorical features, if there are as many of those.
Codes read_pandas_categories(const Section& header, std::string_view text, Model& model) {
  const std::string_view line = line_after(text, "pandas_categorical:");
  const Json columns = line.empty() ? Json() : parse_json(line);
  if (columns.items.empty()) return {};

  std::string_view listed = line_after(text, "[categorical_feature: ");
  if (listed.find_first_not_of("0123456789,]") != listed.npos) listed = {};
  Numbers features = parse_numbers(listed, "categorical_feature");
  if (features.empty()) {
    for (size_t i = 0; const std::string& range : header.words("feature_infos")) {
      if (range != "none" && !range.starts_with('[')) features.push_back(i);
      ++i;
    }
  }
  if (features.size() != columns.items.size()) {
    throw Error(
        "its pandas_categorical does not say which columns it describes; train it with every "
        "category column unordered and in categorical_feature, or on an array of numbers");
  }
  std::ranges::sort(features);
  Codes codes;
  for (size_t i = 0; const Json& categories : columns.items) {
    const size_t feature = index_below(features[i++], model.features.size(), "feature");
    model.features[feature].categories = categories.texts();
    if (!categories.numbers.empty()) codes[feature] = categories.numbers;
  }
  return codes;
}

// Sets the classes and the scale. Returns the factor that turns the trees' sum into log-odds.
double read_objective(const Section& header, Model& model) {
  const std::vector<std::string> words = header.words("objective");
  const std::string name = words.empty() ? "custom" : words[0];
  const bool binary = name == "binary" || name == "cross_entropy" || name == "xentropy";
  if (!binary && name != "multiclass" && name != "multiclassova") {
    throw Error(
        "its LightGBM objective {} is not supported; train it with binary, cross_entropy, "
        "multiclass or multiclassova",
        name);
  }
  const size_t classes = count_up_to(header.number("num_class"), kMaxModelClasses, "classes");
  if (binary != (classes == 1) || classes == 0 ||
      header.number("num_tree_per_iteration") != classes) {
    throw Error("it is damaged: num_class does not fit its objective");
  }
  model.labels = numbered_labels(binary ? 2 : classes);
  model.scale = name == "multiclassova" ? Scale::kOther : Scale::kLogOdds;
  constexpr std::string_view kSlope = "sigmoid:";
  if (name != "binary" || !words.back().starts_with(kSlope)) return 1;
  return parse_number(words.back().substr(kSlope.size()), "sigmoid");
}

}  // namespace

Model read_lightgbm(std::string_view text) {
  const Section header(text);
  std::vector<Section> trees;
  while (!(trees.empty() ? header : trees.back()).is_last()) {
    check_limit(trees.size() + 1, kMaxTrees, "trees");
    trees.emplace_back(text);
  }
  if (header.has("tree_sizes")) header.numbers("tree_sizes", trees.size());

  const size_t features =
      count_up_to(header.number("max_feature_idx") + 1, kMaxModelFeatures, "features");
  Model model{features_named(header.words("feature_names"), features, "Column_")};
  const Codes codes = read_pandas_categories(header, text, model);
  double factor = read_objective(header, model);
  const size_t per_round = header.number("num_class");
  if (header.has("average_output")) factor /= std::max<size_t>(trees.size() / per_round, 1);

  ForestBuilder builder;
  for (size_t i = 0; i < trees.size(); ++i) {
    Tree tree = read_tree(trees[i], factor, codes, builder);
    tree.first_score = per_round == 1 ? 1 : i % per_round;
    builder.add(std::move(tree));
  }
  model.form = std::move(builder).finish(Numbers(model.labels.size()));
  return model;
}

}  // namespace offramp
