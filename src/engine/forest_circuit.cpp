#include "engine/forest_circuit.h"

#include <bit>
#include <cmath>
#include <map>

#include "circuit/builder.h"
#include "engine/forest_kernels.h"

namespace offramp {
namespace {

using Tests = std::vector<const Test*>;

// A header field: a whole number that is never missing.
class FieldInput {
 public:
  FieldInput(CircuitBuilder& builder, const Tests& tests)
      : comparator_(builder, builder.input(bits_for(tests))) {}

  Wire exceeds(double cut) {
    if (cut < 0) return kTrue;
    return cut < UINT32_MAX ? comparator_.exceeds(static_cast<uint64_t>(cut)) : kFalse;
  }
  Wire is_present() { return kTrue; }

  static void feed(Simulation& simulation, const uint32_t* column) { simulation.put(column); }

 private:
  // All values above the last cut are alike, so the input may clip them.
  static size_t bits_for(const Tests& tests) {
    double last = 0;
    for (const Test* test : tests) {
      for (const double cut : test->cuts) last = cut < UINT32_MAX ? std::max(last, cut) : last;
    }
    return std::bit_width(static_cast<uint64_t>(last) + 1);
  }

  Comparator comparator_;
};

// A double, as its order key.
class RealInput {
 public:
  RealInput(CircuitBuilder& builder, const Tests& /*tests*/)
      : comparator_(builder, key_of(builder)) {}

  // Adding zero turns -0 into 0, whose key is the higher of the two.
  Wire exceeds(double cut) { return comparator_.exceeds(order_key(cut + 0.0)); }
  Wire is_present() { return comparator_.exceeds(0); }

  static void feed(Simulation& simulation, const double* column) {
    alignas(64) uint32_t low[kBlockRows];
    alignas(64) uint32_t high[kBlockRows];
    split_order_keys(column, low, high);
    simulation.put(low);
    simulation.put(high);
  }

 private:
  static Word key_of(CircuitBuilder& builder) {
    Word key = builder.input(32);
    std::ranges::copy(builder.input(32), std::back_inserter(key));
    return key;
  }

  Comparator comparator_;
};

template <typename Value>
using Input = std::conditional_t<std::is_integral_v<Value>, FieldInput, RealInput>;

// For each test, a wire that says "go right". Working a feature at a time lets its bits die early.
template <typename Value>
std::vector<Wire> add_tests(CircuitBuilder& builder, const Forest& forest,
                            std::vector<uint32_t>& features) {
  std::map<uint32_t, Tests> by_feature;
  for (const Test& test : forest.tests) by_feature[test.feature].push_back(&test);

  std::vector<Wire> goes_right(forest.tests.size());
  for (const auto& [feature, tests] : by_feature) {
    features.push_back(feature);
    Input<Value> input(builder, tests);
    for (const Test* test : tests) {
      Wire right = kFalse;
      for (size_t i = 0; i < test->cuts.size(); ++i) {
        right = builder.select(input.exceeds(test->cuts[i]), i % 2 == 0 ? kTrue : kFalse, right);
      }
      if (!test->missing_left) right = builder.select(input.is_present(), right, kTrue);
      goes_right[test - forest.tests.data()] = right;
    }
  }
  return goes_right;
}

// Makes a value for each leaf, joins them at each split, and returns the root's.
template <typename AtLeaf, typename AtSplit>
auto fold(const Tree& tree, AtLeaf at_leaf, AtSplit at_split) {
  std::vector<decltype(at_leaf(0))> values(tree.nodes.size());
  for (size_t i = values.size(); i-- > 0;) {
    const Node& node = tree.nodes[i];
    values[i] = node.is_leaf() ? at_leaf(node.index)
                               : at_split(node.index, std::move(values[node.right]),
                                          std::move(values[node.left]));
  }
  return std::move(values.front());
}

}  // namespace

template <typename Value>
ForestCircuit<Value>::ForestCircuit(const Forest& forest) {
  CircuitBuilder builder;
  const std::vector<Wire> goes_right = add_tests<Value>(builder, forest, features_);
  for (const Tree& tree : forest.trees) {
    Choice leaf = fold(tree, sole_choice, [&](uint32_t test, Choice right, Choice left) {
      return choose(builder, goes_right[test], std::move(right), std::move(left));
    });
    builder.output(std::move(leaf.code));
    leaves_.push_back(std::move(leaf.items));
  }
  circuit_ = std::move(builder).finish();
}

template <typename Value>
ForestCircuit<Value>::ForestCircuit(const Forest& forest, std::span<const uint32_t> leaf_classes) {
  CircuitBuilder builder;
  const std::vector<Wire> goes_right = add_tests<Value>(builder, forest, features_);
  builder.output(fold(
      forest.trees.front(), [&](uint32_t leaf) { return constant_word(leaf_classes[leaf]); },
      [&](uint32_t test, const Word& right, const Word& left) {
        return builder.select(goes_right[test], right, left);
      }));
  circuit_ = std::move(builder).finish();
}

template <typename Value>
Simulation ForestCircuit<Value>::start(Block<Value> block) const {
  Simulation simulation(circuit_);
  for (const uint32_t feature : features_) simulation.prefetch(block.upcoming(feature));
  for (const uint32_t feature : features_) Input<Value>::feed(simulation, block.column(feature));
  return simulation;
}

template class ForestCircuit<uint32_t>;
template class ForestCircuit<double>;

}  // namespace offramp
