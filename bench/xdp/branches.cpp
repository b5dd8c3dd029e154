#include "branches.h"

#include <fmt/format.h>

#include <functional>

#include "model/fixed_point.h"
#include "packet/fields.h"
#include "support/error.h"

namespace offramp {
namespace {

// The barrier between trees, and scores that start from a value in memory, keep the verifier from
// following every combination of leaves.
constexpr std::string_view kProgram = R"(
#include "deploy/xdp/bpf/actions.h"

struct {{
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, uint32_t);
  __type(value, uint32_t[kFieldCount + 1]);
}} workspace SEC(".maps");

SEC("xdp.frags")
int branches(struct xdp_md* packet) {{
  uint32_t* fields = bpf_map_lookup_elem(&workspace, &(uint32_t){{0}});
  if (!fields) return XDP_PASS;
  const uint32_t length = bpf_xdp_get_buff_len(packet);
  read_common_fields(frame_start(packet), frame_end(packet), length, fields);
  uint32_t class = 0;
{}
  count(class, length);
  return XDP_PASS;
}}
)";
constexpr std::string_view kBarrier = "asm volatile(\"\" ::: \"memory\");\n";

using LeafWriter = std::function<std::string(uint32_t leaf)>;

std::string branches(const Model& model, const Tree& tree, uint32_t at, const LeafWriter& leaf) {
  const Node& node = tree.nodes[at];
  if (node.is_leaf()) return leaf(node.index);
  const Test& test = std::get<Forest>(model.form).tests[node.index];
  if (test.cuts.size() != 1) throw Error("the benchmark takes trees of plain thresholds");
  return fmt::format("if (fields[{}] <= {}) {{\n{}}} else {{\n{}}}\n",
                     static_cast<int>(find_field(model.features[test.feature].name)->id),
                     std::floor(test.cuts[0]), branches(model, tree, node.left, leaf),
                     branches(model, tree, node.right, leaf));
}

std::string lone_tree(const Model& model, const Tree& tree) {
  const std::vector<uint32_t> classes = leaf_classes(model);
  const auto leaf = [&](uint32_t number) { return fmt::format("class = {};\n", classes[number]); };
  return std::string(kBarrier) + branches(model, tree, 0, leaf);
}

std::string summed_trees(const Model& model, const Forest& forest) {
  const FixedPoint fixed = fixed_point_for(forest);
  std::string text;
  for (size_t i = 0; i < forest.bias.size(); ++i) {
    text += fmt::format("int score{} = fields[kFieldCount] + {};\n", i, fixed(forest.bias[i]));
  }
  for (const Tree& tree : forest.trees) {
    text += kBarrier;
    text += branches(model, tree, 0, [&](uint32_t number) {
      std::string sums;
      for (size_t i = 0; i < tree.width; ++i) {
        sums += fmt::format("score{} += {};\n", tree.first_score + i, fixed(tree.leaf(number)[i]));
      }
      return sums;
    });
  }
  for (size_t i = 1; i < forest.bias.size(); ++i) {
    text += fmt::format("if (score{0} > score0) score0 = score{0}, class = {0};\n", i);
  }
  return text;
}

}  // namespace

std::string parsing_program() { return fmt::format(kProgram, ""); }

std::string branching_program(const Model& model) {
  const auto& forest = std::get<Forest>(model.form);
  return fmt::format(kProgram, forest.trees.size() == 1 ? lone_tree(model, forest.trees[0])
                                                        : summed_trees(model, forest));
}

}  // namespace offramp
