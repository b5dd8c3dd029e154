#include "formats/onnx/ensemble.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "formats/limits.h"

namespace offramp::onnx {
namespace {

using Numbers = std::vector<double>;

constexpr std::array<std::string_view, 8> kModeNames = {
    "BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ", "", "LEAF"};

Numbers sized(const Call& call, Numbers numbers, size_t size) {
  call.require(numbers.size() == size, "has lists of unequal length");
  return numbers;
}

Numbers list_of(const Call& call, std::string_view attribute, size_t size) {
  return sized(call, call.operation.numbers(attribute), size);
}

// Reads what all opsets list alike, into nodes that have their modes.
void read_splits(const Call& call, std::string_view operands, Ensemble& ensemble) {
  const size_t size = ensemble.nodes.size();
  Data thresholds = reals(call.operation, operands);
  ensemble.float_operands = thresholds.type == Type::kFloat;
  ensemble.operands = sized(call, std::move(thresholds.numbers), size);
  const Numbers columns = list_of(call, "nodes_featureids", size);
  const Numbers if_missing = call.operation.numbers("nodes_missing_value_tracks_true");
  const size_t width = call.input(0).values.size();
  for (uint32_t i = 0; i < size; ++i) {
    Ensemble::Node& node = ensemble.nodes[i];
    if (node.mode == Mode::kLeaf) continue;
    node.column = index_below(columns[i], width, "feature");
    node.if_missing = node.mode == Mode::kUnequal || (i < if_missing.size() && if_missing[i] != 0);
    node.first = i;
    node.count = 1;
  }
}

// Finds nodes by their tree's number and their own.
class Directory {
 public:
  Directory(const Call& call, size_t size)
      : trees_(list_of(call, "nodes_treeids", size)), ids_(list_of(call, "nodes_nodeids", size)) {}

  double tree(size_t place) const { return trees_[place]; }

  // Most files number each tree's nodes in order, so the place follows from that of a node `near`.
  uint32_t find(double tree, double id, size_t near) {
    const double guess = near + id - ids_[near];
    if (guess >= 0 && guess < ids_.size() && key(guess) == Key(tree, id)) return guess;
    const auto by_key = [&](uint32_t place) { return key(place); };
    if (sorted_.empty()) {
      sorted_.resize(ids_.size());
      std::iota(sorted_.begin(), sorted_.end(), 0);
      std::ranges::stable_sort(sorted_, {}, by_key);
    }
    const auto found = std::ranges::lower_bound(sorted_, Key(tree, id), {}, by_key);
    if (found != sorted_.end() && key(*found) == Key(tree, id)) return *found;
    throw Error("it is damaged: tree {} has no node {}", tree, id);
  }

 private:
  using Key = std::pair<double, double>;
  Key key(size_t place) const { return {trees_[place], ids_[place]}; }

  Numbers trees_;
  Numbers ids_;
  std::vector<uint32_t> sorted_;
};

// Links the splits to their children. A tree's root is its first split that is no child, or its
// only leaf.
void link(const Call& call, Directory& directory, Ensemble& ensemble) {
  const size_t size = ensemble.nodes.size();
  const Numbers if_true = list_of(call, "nodes_truenodeids", size);
  const Numbers if_false = list_of(call, "nodes_falsenodeids", size);
  std::vector<bool> is_child(size);
  for (size_t i = 0; i < size; ++i) {
    Ensemble::Node& node = ensemble.nodes[i];
    if (node.mode == Mode::kLeaf) continue;
    node.if_true = directory.find(directory.tree(i), if_true[i], i);
    node.if_false = directory.find(directory.tree(i), if_false[i], i);
    is_child[node.if_true] = is_child[node.if_false] = true;
  }
  std::map<double, uint32_t> roots;
  const auto is_split = [&](size_t i) { return ensemble.nodes[i].mode != Mode::kLeaf; };
  for (size_t i = 0; i < size; ++i) {
    if (is_split(i) && !is_child[i]) roots.emplace(directory.tree(i), i);
  }
  for (size_t i = 0; i < size; ++i) {
    if (is_split(i) && !roots.contains(directory.tree(i))) {
      throw Error("it is damaged: tree {} has a cycle", directory.tree(i));
    }
  }
  for (size_t i = 0; i < size; ++i) {
    if (!is_child[i]) roots.emplace(directory.tree(i), i);
  }
  for (const auto& [tree, root] : roots) ensemble.roots.push_back(root);
}

// Sorts the weights into a run for each leaf.
void read_weights(const Call& call, std::string_view prefix, size_t targets, Directory& directory,
                  Ensemble& ensemble) {
  const auto name = [&](std::string_view suffix) { return fmt::format("{}_{}", prefix, suffix); };
  Numbers places = call.operation.numbers(name("nodeids"));
  size_t near = 0;
  for (size_t i = 0; const double tree : list_of(call, name("treeids"), places.size())) {
    near = directory.find(tree, places[i], near);
    places[i++] = near;
    if (ensemble.nodes[near].mode == Mode::kLeaf) ++ensemble.nodes[near].count;
  }
  uint32_t total = 0;
  for (Ensemble::Node& node : ensemble.nodes) {
    if (node.mode != Mode::kLeaf) continue;
    node.first = total;
    total += std::exchange(node.count, 0);
  }
  ensemble.weights.resize(total);
  const Numbers ids = list_of(call, name("ids"), places.size());
  const Numbers values = sized(call, reals(call.operation, name("weights")).numbers, places.size());
  for (size_t i = 0; i < places.size(); ++i) {
    Ensemble::Node& node = ensemble.nodes[places[i]];
    if (node.mode != Mode::kLeaf) continue;
    const uint32_t target = index_below(ids[i], targets, "class");
    ensemble.weights[node.first + node.count++] = {target, values[i]};
  }
}

// The sets of the BRANCH_MEMBER nodes come in one list, each ended by NaN.
void read_members(const Call& call, Ensemble& ensemble) {
  const Numbers members = call.operation.numbers("membership_values");
  auto next = members.begin();
  for (Ensemble::Node& node : ensemble.nodes) {
    if (node.mode != Mode::kMember) continue;
    const auto end = std::find_if(next, members.end(), [](double x) { return std::isnan(x); });
    node.first = ensemble.operands.size();
    node.count = end - next;
    ensemble.operands.insert(ensemble.operands.end(), next, end);
    std::sort(ensemble.operands.begin() + node.first, ensemble.operands.end());
    next = end + (end != members.end());
  }
}

}  // namespace

Data reals(const Operation& operation, std::string_view attribute) {
  const std::string precise = fmt::format("{}_as_tensor", attribute);
  return operation.data(operation.has(precise) ? precise : attribute);
}

Ensemble numbered_nodes(const Call& call, std::string_view prefix, size_t targets) {
  Ensemble ensemble;
  const Data modes = call.operation.data("nodes_modes");
  call.require(!modes.texts.empty(), "has no trees");
  ensemble.nodes.reserve(modes.texts.size());
  for (const std::string_view name : modes.texts) {
    const auto* mode = std::ranges::find(kModeNames, name);
    if (name.empty() || mode == kModeNames.end()) {
      throw Error("its tree node mode '{}' is not supported", name);
    }
    ensemble.nodes.push_back({static_cast<Mode>(mode - kModeNames.begin())});
  }
  read_splits(call, "nodes_values", ensemble);
  Directory directory(call, ensemble.nodes.size());
  link(call, directory, ensemble);
  read_weights(call, prefix, targets, directory, ensemble);
  return ensemble;
}

Ensemble listed_nodes(const Call& call, size_t targets) {
  Ensemble ensemble;
  const Numbers modes = call.operation.numbers("nodes_modes");
  const Numbers values = call.operation.numbers("leaf_weights");
  check_limit(modes.size() + values.size(), kMaxTreeNodes, "tree nodes");
  for (const double mode : modes) {
    constexpr auto kSplitModes = static_cast<size_t>(Mode::kLeaf);
    ensemble.nodes.push_back({static_cast<Mode>(index_below(mode, kSplitModes, "node mode"))});
  }
  read_splits(call, "nodes_splits", ensemble);
  read_members(call, ensemble);

  // The leaves are listed apart. Here they follow the splits.
  const size_t splits = modes.size();
  for (const auto& [side, child] :
       {std::pair("true", &Ensemble::Node::if_true), {"false", &Ensemble::Node::if_false}}) {
    const Numbers ids = list_of(call, fmt::format("nodes_{}nodeids", side), splits);
    const Numbers is_leaf = list_of(call, fmt::format("nodes_{}leafs", side), splits);
    for (size_t i = 0; i < splits; ++i) {
      ensemble.nodes[i].*child = is_leaf[i] != 0
                                     ? splits + index_below(ids[i], values.size(), "leaf")
                                     : index_below(ids[i], splits, "node");
    }
  }
  for (uint32_t i = 0; const double id : list_of(call, "leaf_targetids", values.size())) {
    ensemble.weights.push_back(
        {static_cast<uint32_t>(index_below(id, targets, "class")), values[i]});
    ensemble.nodes.push_back({.first = i++, .count = 1});
  }
  for (const double root : call.operation.numbers("tree_roots")) {
    ensemble.roots.push_back(index_below(root, splits, "node"));
  }
  return ensemble;
}

}  // namespace offramp::onnx
