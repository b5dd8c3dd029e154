#include <algorithm>
#include <bit>
#include <set>

#include "map/program.h"
#include "map/trees.h"
#include "pipeline/size.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr int kWidestExactKey = 16;

// If all features share a tree's code word, a later model may shift its questions between features
// freely; but then each feature's entries carry every word whole. This bounds their bits.
constexpr size_t kMostSharedBits = size_t{1} << 27;

size_t round_up(size_t count, size_t step) {
  return std::max(step, (count + step - 1) / step * step);
}

Match match_for(const Pipeline& pipeline, VariableId input, const MapOptions& options) {
  const int bits = pipeline.variables[input].bits;
  if (options.match == Match::kExact && bits > kWidestExactKey) {
    throw Refusal("{} has {} bits, too many to list its values; use --match ternary or range",
                  pipeline.inputs[input], bits);
  }
  if (options.match) return *options.match;
  if (bits <= options.style.exact_up_to) return Match::kExact;
  return options.style.ranges ? Match::kRange : Match::kTernary;
}

// The width of one word that holds any tree's code, or 0 if each feature should have its own.
int shared_code_bits(std::span<const Subtree> subtrees, const MapOptions& options) {
  size_t widest = 0;
  std::set<Question> questions;
  for (const Subtree& subtree : subtrees) {
    const size_t asked = subtree.questions.size();
    const auto roomy = static_cast<size_t>(std::max(
        static_cast<double>(asked) * options.style.headroom, static_cast<double>(subtree.leaves)));
    widest = std::max(widest, leaves_room(options) ? std::min(roomy, 2 * asked + 64) + 8 : asked);
    questions.insert(subtree.questions.begin(), subtree.questions.end());
  }
  widest = round_up(widest, leaves_room(options) ? 32 : 8);
  const bool small = questions.size() * subtrees.size() * widest <= kMostSharedBits;
  const bool listed = options.match == Match::kExact && subtrees.size() > 1;
  return small && !listed && !options.style.code_per_feature ? static_cast<int>(widest) : 0;
}

// The bits that a subtree's code has for one feature.
int own_code_bits(const Pipeline& pipeline, const Subtree& subtree, VariableId input,
                  const MapOptions& options) {
  const size_t asked = std::ranges::count(subtree.questions, input, &Question::input);
  if (!leaves_room(options)) return static_cast<int>(asked);
  const double room = options.style.headroom - 1;
  const size_t average = subtree.questions.size() / pipeline.inputs.size();
  const auto spare = static_cast<size_t>(room * static_cast<double>(asked + average));
  const size_t thresholds = (size_t{1} << std::min(pipeline.variables[input].bits, 32)) - 1;
  return static_cast<int>(std::max(asked, std::min(asked + spare + 1, thresholds)));
}

// A chip keeps metadata in containers of 8, 16 and 32 bits. Its compiler searches long for a way to
// cut a wider variable, so codes come ready cut.
std::vector<int> in_words(int bits, const MapOptions& options) {
  if (!options.style.code_per_feature && bits > 0) return {bits};
  std::vector<int> widths;
  for (int left = (bits + 7) / 8 * 8; left > 0; left -= widths.back()) {
    widths.push_back(std::min(32, static_cast<int>(std::bit_floor(static_cast<unsigned>(left)))));
  }
  return widths;
}

std::string name_of(std::span<const Subtree> subtrees, size_t index) {
  const uint32_t tree = subtrees[index].tree;
  const auto parts = std::ranges::equal_range(subtrees, tree, {}, &Subtree::tree);
  if (parts.size() == 1) return std::to_string(tree);
  return fmt::format("{}_part_{}", tree, &subtrees[index] - &parts.front());
}

}  // namespace

void plan_trees(Pipeline& pipeline, const Model& model, std::span<const Subtree> subtrees,
                const MapOptions& options) {
  const bool lone = std::get<Forest>(model.form).trees.size() == 1;
  std::vector<VariableId> scores = {pipeline.result};
  if (lone) {
    start_table(pipeline).effects.push_back({pipeline.result, Op::kSet});
  } else {
    scores = add_scores(pipeline, model, 32);
  }

  std::vector<Table> features;
  for (VariableId input = 0; input < pipeline.inputs.size(); ++input) {
    features.push_back({
        .name = pipeline.variables[input].name,
        .purpose = "Answers the trees' questions about this feature, with a code bit for each.",
        .keys = {{whole(pipeline, input), match_for(pipeline, input, options)}},
    });
  }

  std::vector<Table> trees;
  const int shared_bits = shared_code_bits(subtrees, options);
  for (size_t i = 0; i < subtrees.size(); ++i) {
    // Parts take their tree's tables in order, so one that needs no table must not have one.
    const bool is_part =
        std::ranges::equal_range(subtrees, subtrees[i].tree, {}, &Subtree::tree).size() > 1;
    if (is_part && subtrees[i].rules.empty()) continue;
    const std::string name = name_of(subtrees, i);
    Table& table = trees.emplace_back(Table{
        .name = "tree_" + name,
        .purpose = subtrees.size() == 1 ? "Finds the leaf that the code leads to, and its class."
                                        : "Adds the leaf that the code leads to.",
        .tree = subtrees[i].tree,
    });
    const auto add_code = [&](const std::string& variable, int bits) {
      // These names need no check, and a forest has very many.
      pipeline.variables.push_back({variable, bits});
      table.keys.push_back({whole(pipeline, pipeline.variables.size() - 1), Match::kTernary});
    };
    if (shared_bits > 0) add_code("code_" + name, shared_bits);
    for (VariableId input = 0; input < features.size(); ++input) {
      std::vector<Effect>& effects = features[input].effects;
      if (shared_bits > 0) {
        effects.push_back({table.keys.back().slice.variable, Op::kOr});
        continue;
      }
      const std::vector<int> widths =
          in_words(own_code_bits(pipeline, subtrees[i], input, options), options);
      for (size_t word = 0; word < widths.size(); ++word) {
        add_code(fmt::format("code_{}_{}{}", name, features[input].name,
                             widths.size() > 1 ? fmt::format("_{}", word) : ""),
                 widths[word]);
        effects.push_back({table.keys.back().slice.variable, Op::kSet});
      }
    }
    for (size_t k = 0; k < subtrees[i].otherwise.size(); ++k) {
      const Op op = lone && subtrees.size() == 1 ? Op::kSet : Op::kAdd;
      table.effects.push_back({scores[subtrees[i].first_score + k], op});
    }
  }

  for (auto* tables : {&features, &trees}) {
    for (Table& table : *tables) {
      if (!table.keys.empty() && !table.effects.empty())
        pipeline.steps.emplace_back(std::move(table));
    }
  }
  if (!lone) add_decision(pipeline, model, scores);
}

void size_trees(Pipeline& pipeline, std::span<const Subtree> subtrees, const MapOptions& options) {
  size_t feature_entries = 0;
  size_t most_rules = 0;
  for (const Table* table : tables_of(pipeline)) {
    if (table->tree) most_rules = std::max(most_rules, table->entries.size());
    if (!table->tree && !is_exact(*table)) feature_entries += table->entries.size();
  }
  // In software, room costs nothing until it is used: allow for leaves that do not merge.
  const bool generous = leaves_room(options) && !options.style.code_per_feature;
  if (generous) {
    for (const Subtree& subtree : subtrees) most_rules = std::max(most_rules, subtree.leaves);
  }

  for (Table* table : tables_of(pipeline)) {
    if (table->keys.empty()) continue;
    const size_t entries = table->entries.size();
    if (table->tree) {
      table->capacity = with_room(generous ? most_rules : entries, options);
      continue;
    }
    const size_t values = size_t{1} << std::min(key_bits(*table), 32);
    const size_t needed = generous ? entries + feature_entries / 2 + 64 : entries;
    table->capacity = is_exact(*table) && leaves_room(options)
                          ? values
                          : std::min(values, with_room(needed, options));
  }
}

}  // namespace offramp
