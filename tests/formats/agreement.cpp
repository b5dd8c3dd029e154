#include "formats/agreement.h"

#include <algorithm>

namespace offramp {
namespace {

bool same_subtree(const Forest& a, const Forest& b, size_t tree, uint32_t in_a, uint32_t in_b) {
  const Node& x = a.trees[tree].nodes[in_a];
  const Node& y = b.trees[tree].nodes[in_b];
  if (x.is_leaf() != y.is_leaf()) return false;
  if (x.is_leaf()) {
    return std::ranges::equal(a.trees[tree].leaf(x.index), b.trees[tree].leaf(y.index));
  }
  return a.tests[x.index] == b.tests[y.index] && same_subtree(a, b, tree, x.left, y.left) &&
         same_subtree(a, b, tree, x.right, y.right);
}

void expect_same(const Forest& a, const Forest& b) {
  EXPECT_EQ(a.bias, b.bias);
  EXPECT_EQ(a.single_precision, b.single_precision);
  ASSERT_EQ(a.trees.size(), b.trees.size());
  for (size_t i = 0; i < a.trees.size(); ++i) {
    EXPECT_EQ(a.trees[i].first_score, b.trees[i].first_score);
    EXPECT_TRUE(same_subtree(a, b, i, 0, 0)) << "tree " << i;
  }
}

void expect_same(const Polynomial& a, const Polynomial& b) {
  EXPECT_EQ(a.bias, b.bias);
  EXPECT_TRUE(a.terms == b.terms);
}

}  // namespace

bool is_storable(const Model& model) {
  if (const auto* forest = std::get_if<Forest>(&model.form)) {
    const auto is_plain = [](const Tree& tree) { return tree.linear.empty(); };
    return model.layers.empty() && std::ranges::all_of(forest->trees, is_plain);
  }
  return model.layers.empty() && std::holds_alternative<Polynomial>(model.form);
}

void expect_round_trip(const Model& model) {
  const Model back = parse_model(to_onnx(model));
  EXPECT_TRUE(back.features == model.features);
  EXPECT_EQ(back.labels, model.labels);
  EXPECT_EQ(back.rule, model.rule);
  EXPECT_EQ(back.scale, model.scale);
  EXPECT_TRUE(back.layers.empty());
  ASSERT_EQ(back.form.index(), model.form.index());
  if (const auto* forest = std::get_if<Forest>(&model.form)) {
    expect_same(*forest, std::get<Forest>(back.form));
  } else {
    expect_same(std::get<Polynomial>(model.form), std::get<Polynomial>(back.form));
  }
}

std::vector<std::string> cells_of(const std::string& line, size_t limit) {
  std::vector<std::string> cells(1);
  for (const char c : line) {
    if (c == ',' && cells.size() < limit) {
      cells.emplace_back();
    } else {
      cells.back() += c;
    }
  }
  return cells;
}

}  // namespace offramp
