#include <algorithm>
#include <map>

#include "map/cover.h"
#include "map/overrides.h"
#include "map/program.h"
#include "map/trees.h"
#include "model/fixed_point.h"
#include "support/error.h"

namespace offramp {
namespace {

// Where the answer to a question travels from a feature's table to a tree's.
struct CodeBit {
  const Question* question = nullptr;
  size_t effect = 0;  // Of the feature's table.
  size_t key = 0;     // Of the tree's table.
  int bit = 0;
  // Bits are zero where the feature's table misses, so a bit is set where its answer is not this.
  bool on_miss = false;
};

class Filler {
 public:
  Filler(Pipeline& pipeline, std::span<const Subtree> subtrees)
      : pipeline_(pipeline),
        subtrees_(subtrees),
        scores_(score_indices(pipeline)),
        features_(pipeline.inputs.size()),
        code_bits_(subtrees.size()) {
    for (Table* table : tables_of(pipeline)) {
      if (table->keys.empty()) continue;
      const VariableId keyed_on = table->keys[0].slice.variable;
      if (keyed_on >= features_.size()) {
        free_tables_.push_back(table);
        continue;
      }
      features_[keyed_on] = table;
      for (size_t i = 0; i < table->effects.size(); ++i) {
        effects_[{keyed_on, table->effects[i].variable}] = i;
      }
    }
  }

  // Adds to `start` what the trees give where their tables miss.
  void fill(std::vector<int64_t>& start) {
    std::vector<Table*> tables(subtrees_.size());
    std::vector<std::vector<CodeBit*>> by_input(features_.size());
    for (size_t i = 0; i < subtrees_.size(); ++i) {
      const Subtree& subtree = subtrees_[i];
      for (size_t k = 0; k < subtree.otherwise.size(); ++k) {
        start[subtree.first_score + k] += subtree.otherwise[k];
      }
      if (subtree.rules.empty()) continue;
      tables[i] = take_table(subtree);
      code_bits_[i] = assign_bits(subtree, *tables[i]);
      for (CodeBit& bit : code_bits_[i]) by_input[bit.question->input].push_back(&bit);
    }
    for (size_t input = 0; input < features_.size(); ++input) {
      if (!by_input[input].empty()) fill_feature(*features_[input], by_input[input]);
    }
    for (size_t i = 0; i < subtrees_.size(); ++i) {
      if (tables[i] != nullptr) fill_tree(*tables[i], subtrees_[i], code_bits_[i]);
    }
  }

 private:
  // A free table that adds to the subtree's scores: one laid out for that tree, if there is one.
  Table* take_table(const Subtree& subtree) {
    const auto adds_there = [&](const Table* table) {
      return table->effects.size() == subtree.otherwise.size() &&
             scores_[table->effects[0].variable] == subtree.first_score;
    };
    auto found = std::ranges::find_if(free_tables_, [&](const Table* table) {
      return table->tree == subtree.tree && adds_there(table);
    });
    if (found == free_tables_.end()) found = std::ranges::find_if(free_tables_, adds_there);
    if (found == free_tables_.end())
      throw Refusal("it has no table left for tree {}", subtree.tree);
    Table* table = *found;
    free_tables_.erase(found);
    table->tree = subtree.tree;
    return table;
  }

  std::vector<CodeBit> assign_bits(const Subtree& subtree, const Table& table) const {
    std::vector<CodeBit> bits;
    for (const Question& question : subtree.questions) bits.push_back({&question});
    // In this order a feature's bits read as a thermometer.
    std::vector<CodeBit*> ordered;
    for (CodeBit& bit : bits) ordered.push_back(&bit);
    std::ranges::sort(ordered, [](auto* a, auto* b) { return *a->question < *b->question; });

    std::vector<int> used(table.keys.size());
    for (CodeBit* bit : ordered) {
      const uint32_t input = bit->question->input;
      const auto key = std::ranges::find_if(table.keys, [&](const Key& candidate) {
        return effects_.contains({input, candidate.slice.variable}) &&
               used[&candidate - table.keys.data()] < candidate.slice.bits;
      });
      bit->key = key - table.keys.begin();
      if (key == table.keys.end()) {
        throw Refusal("the key of table {} has no bit left for a test of {}", table.name,
                      pipeline_.inputs[input]);
      }
      bit->effect = effects_.at({input, key->slice.variable});
      bit->bit = used[bit->key]++;
    }
    return bits;
  }

  static void fill_feature(Table& table, std::span<CodeBit* const> bits) {
    std::map<uint64_t, std::vector<const CodeBit*>> flips = {{0, {}}};
    for (const CodeBit* bit : bits) {
      for (const uint64_t key : bit->question->flips) flips[key].push_back(bit);
    }
    Numbering<std::vector<Bits>> codes;
    std::vector<Bits> answers(table.effects.size());
    std::vector<Run> runs;
    for (const auto& [key, flipped] : flips) {
      for (const CodeBit* bit : flipped) mpz_combit(answers[bit->effect].get_mpz_t(), bit->bit);
      runs.push_back({key, codes(answers)});
    }

    const Cover cover = cover_runs(runs, table.keys[0]);
    const std::vector<Bits>& on_miss = codes[cover.otherwise];
    for (CodeBit* bit : bits)
      bit->on_miss = mpz_tstbit(on_miss[bit->effect].get_mpz_t(), bit->bit) != 0;
    for (const auto& [pattern, code] : cover.entries) {
      Entry& entry = table.entries.emplace_back(Entry{{pattern}, codes[code]});
      for (size_t i = 0; i < on_miss.size(); ++i) entry.data[i] ^= on_miss[i];
    }
  }

  void fill_tree(Table& table, const Subtree& subtree, std::span<const CodeBit> bits) const {
    for (const LeafRule& rule : subtree.rules) {
      Entry entry{std::vector<Pattern>(table.keys.size())};
      bool reachable = true;
      for (const auto [question, answer] : rule.conditions) {
        const CodeBit& bit = bits[question];
        auto& [value, mask] = entry.patterns[bit.key];
        const bool set = answer != bit.on_miss;
        if (mpz_tstbit(mask.get_mpz_t(), bit.bit) != 0) {
          // Two tests on the path are one question on keys.
          reachable &= (mpz_tstbit(value.get_mpz_t(), bit.bit) != 0) == set;
        }
        mpz_setbit(mask.get_mpz_t(), bit.bit);
        if (set) mpz_setbit(value.get_mpz_t(), bit.bit);
      }
      for (size_t k = 0; k < rule.values.size(); ++k) {
        const auto [variable, op] = table.effects[k];
        const int64_t started = op == Op::kAdd ? subtree.otherwise[k] : 0;
        entry.data.push_back(wrapped(pipeline_, variable, rule.values[k] - started));
      }
      if (reachable) table.entries.push_back(std::move(entry));
    }
  }

  Pipeline& pipeline_;
  std::span<const Subtree> subtrees_;
  std::vector<std::optional<uint32_t>> scores_;
  std::vector<Table*> features_;
  std::vector<Table*> free_tables_;
  std::map<std::pair<VariableId, VariableId>, size_t> effects_;  // By input and code variable.
  std::vector<std::vector<CodeBit>> code_bits_;
};

}  // namespace

void fill_trees(Pipeline& pipeline, const Model& model, std::span<const Subtree> subtrees) {
  std::vector<int64_t> start = {0};
  if (!gives_class_directly(pipeline)) {
    const auto& forest = std::get<Forest>(model.form);
    const FixedPoint fixed = fixed_point_for(forest);
    pipeline.fraction_bits = fixed.fraction_bits;
    start.clear();
    for (const double bias : forest.bias) start.push_back(fixed(bias));
  }
  Filler(pipeline, subtrees).fill(start);
  set_start(pipeline, model, start);
}

}  // namespace offramp
