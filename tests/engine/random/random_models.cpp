#include "engine/random/random_models.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <set>

#include "circuit/simd.h"
#include "harness/scale.h"

namespace offramp {
namespace {

struct Input {
  const char* name;
  int bits;
};
constexpr Input kInputs[] = {{"frame.len", 16}, {"ip.proto", 8}, {"ip.flags", 3},
                             {"tcp.flags", 12}, {"ipv6.opt", 1}, {"tcp.seq_raw", 32}};

uint32_t random_field(Dice& dice, size_t feature) {
  return dice.bits(dice.between(1, kInputs[feature].bits));
}

Model random_frame(Dice& dice, size_t most_features) {
  Model model;
  for (size_t i = 0, count = dice.between(1, most_features); i < count; ++i) {
    model.features.push_back({kInputs[i].name});
  }
  for (size_t i = 0, count = dice.between(2, dice.one_in(4) ? 19 : 5); i < count; ++i) {
    model.labels.push_back(std::to_string(i));
  }
  return model;
}

void choose_rule(Dice& dice, Model& model) {
  if (model.labels.size() <= 5 && dice.one_in(4)) {
    model.rule = Rule::kPairwise;
  } else if (dice.one_in(4)) {
    model.labels.emplace_back("unsure");
    model.lead = dice.pick(std::vector{0.25, 0.3, 2.0});
  }
}

std::vector<double> normals(Dice& dice, size_t count, double scale = 1) {
  std::vector<double> values(count);
  for (double& value : values) value = scale * dice.normal();
  return values;
}

Matrix random_matrix(Dice& dice, size_t rows, size_t columns, double scale = 1) {
  return {rows, columns, normals(dice, rows * columns, scale)};
}

Test random_test(Dice& dice, size_t features) {
  Test test{.feature = static_cast<uint32_t>(dice.below(features)), .missing_left = dice.one_in(2)};
  std::set<double> cuts;
  for (size_t count = dice.one_in(5) ? dice.below(6) : 1; count > 0; --count) {
    const double odd[] = {-HUGE_VAL, HUGE_VAL, -0.0, 0.0, -1, 4294967295, 1e12, dice.normal()};
    cuts.insert(dice.one_in(8) ? dice.pick(odd)
                               : random_field(dice, test.feature) + 0.5 * dice.below(2));
  }
  test.cuts.assign(cuts.begin(), cuts.end());
  return test;
}

Tree random_tree(Dice& dice, const Forest& forest, bool boosted) {
  Tree tree{.nodes = {Node()}};
  tree.width = boosted ? 1 : forest.bias.size();
  tree.first_score = boosted ? dice.below(forest.bias.size()) : 0;
  std::vector<uint32_t> leaves = {0};
  const bool lopsided = dice.one_in(6);
  for (size_t splits = dice.below(dice.one_in(8) ? 300 : 40); splits > 0; --splits) {
    uint32_t& leaf = lopsided ? leaves.back() : leaves[dice.below(leaves.size())];
    const uint32_t left = tree.nodes.size();
    tree.nodes[leaf] = {static_cast<uint32_t>(dice.below(forest.tests.size())), left, left + 1};
    tree.nodes.resize(left + 2);
    leaf = left;
    leaves.push_back(left + 1);
  }
  for (size_t i = 0; i < leaves.size(); ++i) tree.nodes[leaves[i]].index = i;
  tree.values = normals(dice, leaves.size() * tree.width);
  return tree;
}

Forest random_trees(Dice& dice, size_t features, size_t scores) {
  Forest forest{.bias = normals(dice, scores), .single_precision = false};
  for (size_t i = dice.between(1, 80); i > 0; --i)
    forest.tests.push_back(random_test(dice, features));
  const bool boosted = dice.one_in(2);
  for (size_t i = dice.one_in(4) ? 1 : dice.between(2, 23); i > 0; --i) {
    forest.trees.push_back(random_tree(dice, forest, boosted));
  }
  // Whole numbers make ties.
  if (dice.one_in(3)) {
    for (double& value : forest.bias) value = 0;
    for (Tree& tree : forest.trees) {
      for (double& value : tree.values) value = std::round(value);
    }
  }
  return forest;
}

Forest random_linear_trees(Dice& dice, size_t features, size_t scores) {
  Forest forest = random_trees(dice, features, scores);
  forest.trees.push_back(random_tree(dice, forest, true));
  for (Tree& tree : forest.trees) {
    while (tree.width == 1 && tree.linear.size() < tree.leaf_count()) {
      const auto feature = static_cast<uint32_t>(dice.below(features));
      tree.linear.push_back({dice.normal(), {feature}, normals(dice, 1, 0.01)});
    }
  }
  return forest;
}

Neighbours random_neighbours(Dice& dice, size_t features, size_t classes) {
  Neighbours neighbours{.points = random_matrix(dice, dice.between(1, 40), features, 4),
                        .k = dice.between(1, 7),
                        .power = dice.pick(std::vector{1.0, 2.0, 1.5}),
                        .by_distance = dice.one_in(2)};
  for (double& value : neighbours.points.values) value = std::round(value);
  for (size_t i = 0; i < neighbours.points.rows; ++i)
    neighbours.classes.push_back(dice.below(classes));
  return neighbours;
}

KernelMachine random_kernel_machine(Dice& dice, size_t features, size_t scores) {
  const size_t vectors = dice.between(1, 20);
  return {.kernel = static_cast<Kernel>(dice.below(3)),
          .gamma = 0.001,
          .offset = dice.normal(),
          .degree = static_cast<double>(dice.between(1, 5)),
          .vectors = random_matrix(dice, vectors, features, 30),
          .weights = random_matrix(dice, scores, vectors),
          .bias = normals(dice, scores)};
}

// A value at one of a forest's cuts for the feature, if that finds one.
double near_cut(Dice& dice, const Model& model, size_t feature) {
  const auto* forest = std::get_if<Forest>(&model.form);
  for (int tries = 0; forest != nullptr && tries < 4; ++tries) {
    const Test& test = dice.pick(forest->tests);
    if (test.feature == feature && !test.cuts.empty()) return dice.pick(test.cuts);
  }
  return random_field(dice, feature);
}

template <typename Value, typename Make>
Columns<Value> make_batch(const Model& model, size_t rows, Make make) {
  Columns<Value> batch(model.features.size(), rows);
  for (size_t feature = 0; feature < batch.width(); ++feature) {
    std::generate_n(batch.column(feature), rows, [&] { return make(feature); });
  }
  batch.set_rows(rows);
  return batch;
}

}  // namespace

Model random_forest(Dice& dice) {
  Model model = random_frame(dice, std::size(kInputs));
  choose_rule(dice, model);
  model.form = random_trees(dice, model.features.size(), score_count(model));
  return model;
}

Model random_polynomial(Dice& dice) {
  Model model = random_frame(dice, 5);
  choose_rule(dice, model);
  const bool quadratic = dice.one_in(2);
  Polynomial polynomial{.bias = normals(dice, score_count(model))};
  for (size_t score = 0; score < polynomial.bias.size(); ++score) {
    for (Term& term : polynomial.terms.emplace_back(model.features.size())) {
      term = {10 * dice.normal(), dice.normal(), quadratic ? 0.01 * dice.normal() : 0};
    }
  }
  model.form = polynomial;
  return model;
}

Model random_host_model(Dice& dice) {
  Model model = random_frame(dice, 5);
  size_t width = model.features.size();
  const auto add_layer = [&](size_t outputs, size_t activations) {
    model.layers.push_back({random_matrix(dice, outputs, width, 0.1), normals(dice, outputs),
                            static_cast<Activation>(dice.below(activations))});
    width = outputs;
  };
  const size_t kind = dice.below(5);
  if (kind == 0) {
    if (dice.one_in(2)) add_layer(dice.between(1, 5), 1);
    model.form = random_neighbours(dice, width, model.labels.size());
    return model;
  }
  choose_rule(dice, model);
  const size_t scores = score_count(model);
  if (kind == 1) {
    for (size_t i = dice.between(1, 3); i > 0; --i) add_layer(dice.between(1, 20), 4);
    add_layer(scores, 1);
    model.form = Outputs();
  } else if (kind == 2) {
    model.form = random_kernel_machine(dice, width, scores);
  } else if (kind == 3) {
    add_layer(dice.between(1, 5), 1);
    model.form = random_trees(dice, width, scores);
  } else {
    model.form = random_linear_trees(dice, width, scores);
  }
  return model;
}

FieldBatch random_fields(Dice& dice, const Model& model, size_t rows) {
  return make_batch<uint32_t>(model, rows, [&](size_t feature) {
    const double largest = std::ldexp(1, kInputs[feature].bits) - 1;
    const double value = std::floor(near_cut(dice, model, feature)) + dice.below(2);
    return static_cast<uint32_t>(dice.one_in(20) ? largest : std::clamp(value, 0.0, largest));
  });
}

RealBatch random_reals(Dice& dice, const Model& model, size_t rows) {
  const bool takes_any = std::holds_alternative<Forest>(model.form) && model.layers.empty();
  return make_batch<double>(model, rows, [&](size_t feature) {
    if (!takes_any) return dice.one_in(2) ? 9 * dice.normal() : std::round(4 * dice.normal());
    const double cut = near_cut(dice, model, feature);
    const double odd[] = {NAN, -NAN, HUGE_VAL, -HUGE_VAL, -0.0, 5e-324, -5e-324, dice.normal()};
    const double near[] = {cut, std::nextafter(cut, HUGE_VAL), std::nextafter(cut, -HUGE_VAL)};
    return dice.one_in(6) ? dice.pick(odd) : dice.pick(near);
  });
}

void for_each_seed(size_t usual, const std::function<void(Dice&)>& check) {
  const size_t seeds = scaled(usual);
  for (size_t seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    check(dice);
  }
}

void for_each_simd(const std::function<void()>& check) {
  for (const Simd level : {Simd::kBaseline, Simd::kSse4, Simd::kAvx2, Simd::kAvx512}) {
    limit_simd(level);
    SCOPED_TRACE("instruction set " + std::to_string(static_cast<int>(level)));
    if (simd() == level) check();
  }
}

}  // namespace offramp
