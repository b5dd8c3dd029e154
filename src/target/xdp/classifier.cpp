#include "target/xdp/classifier.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "support/error.h"
#include "support/overloaded.h"
#include "target/xdp/assembler.h"
#include "target/xdp/candidates.h"
#include "target/xdp/diagram.h"
#include "target/xdp/lookup.h"
#include "target/xdp/numbers.h"
#include "target/xdp/recall.h"
#include "target/xdp/roles.h"
#include "target/xdp/sharing.h"
#include "target/xdp/trie.h"

namespace offramp {
namespace {

using enum Alu;
using enum Register;

constexpr Register kRowRegisters[] = {k4, k5, k6, k7, k8};
constexpr size_t kWordsWorthRecalling = 8;
constexpr size_t kMostInstructions = 500'000;  // The verifier walks a million, the parser included.

// BPF cannot count a word's trailing zeros. But the top six bits of this number differ under each
// of the 64 shifts, so multiplying it by a word's lowest set bit names that bit.
constexpr uint64_t kDeBruijn = 0x03f79d71b4cb0a89;
constexpr int kDeBruijnShift = 58;

std::vector<const Field*> fields_of(const Pipeline& pipeline) {
  if (pipeline.source != Source::kPacket) {
    throw Refusal(
        "XDP reads a packet's own fields, and this model takes other features; train it on header "
        "fields, or compile it for bmv2");
  }
  std::vector<const Field*> fields = find_fields(pipeline.inputs);
  for (const Field* field : fields) {
    if (field->id == kQueueDepth) {
      throw Refusal("XDP runs before any queue, so it lacks {}; train without it", field->name);
    }
  }
  return fields;
}

class Lowering {
 public:
  Lowering(const Pipeline& pipeline, std::span<const Field* const> fields)
      : roles_(roles_of(pipeline, fields)), numbers_(pipeline, roles_.codes, assembler_) {
    if (!roles_.deciders.empty()) {
      candidates_ = candidates_of(pipeline, roles_);
      share_rows(candidates_, roles_, std::size(kRowRegisters) - 1);
    }
    if (const std::optional<Diagram> diagram = lone_tree_diagram(pipeline)) {
      follow(*diagram);
    } else if (candidates_.row_words >= kWordsWorthRecalling && rows_decide()) {
      const Address stored = store_row_numbers();
      const auto work_out_class = [&] {
        find_rows([&](size_t group) { assembler_.load(k2, stored + group * sizeof(uint64_t)); });
        run_steps(pipeline);
      };
      recall_or(work_out_class, assembler_, numbers_);
    } else {
      find_rows([&](size_t group) { number_row(k2, candidates_.groups[group]); });
      run_steps(pipeline);
    }
  }

  XdpClassifier take() {
    return {.instructions = assembler_.take_instructions(),
            .tables = assembler_.take_tables(),
            .map_bytes = assembler_.reach(),
            .workspace_bytes = numbers_.workspace_bytes()};
  }

 private:
  void run_steps(const Pipeline& pipeline) {
    const Overloaded run{[&](const Table& table) { apply(table); },
                         [](const Gather&) {},  // A trie reads its key where the bits lie.
                         [&](const auto& arithmetic) { numbers_.run(arithmetic); }};
    for (const Step& step : std::span(pipeline.steps).subspan(1)) std::visit(run, step);
    numbers_.read(k0, pipeline.result);
  }

  // If one table of codes sets the class, and no other step has a say.
  std::optional<Diagram> lone_tree_diagram(const Pipeline& pipeline) const {
    if (roles_.deciders.size() != 1) return std::nullopt;
    const Table& tree = *roles_.deciders.front();
    const auto only_encodes = [&](const Step& step) {
      const auto* table = std::get_if<Table>(&step);
      return table != nullptr && (table == &tree || !numbers_.changed_by(*table));
    };
    if (tree.effects != std::vector<Effect>{{pipeline.result, Op::kSet}} ||
        !std::ranges::all_of(std::span(pipeline.steps).subspan(1), only_encodes)) {
      return std::nullopt;
    }
    std::vector<uint32_t> classes;
    classes.reserve(tree.entries.size() + 1);
    for (const Entry& entry : tree.entries) classes.push_back(entry.data[0].get_ui());
    classes.push_back(numbers_.first_value(pipeline.result));
    return diagram_of(candidates_.groups, classes);
  }

  void follow(const Diagram& diagram) {
    number_row(k2, diagram.groups.front());
    for (size_t i = 1; i < diagram.groups.size(); ++i) {
      number_row(k3, diagram.groups[i]);
      assembler_.compute(kMultiply, k2, static_cast<int32_t>(diagram.groups[i].rows));
      assembler_.compute(kAdd, k2, k3);
      assembler_.translate(k2, k1, diagram.cells[i - 1]);
    }
    assembler_.compute(kMove, k0, k2);
  }

  // Whether packets with the same rows have the same class, and their rows' numbers make one key.
  bool rows_decide() const {
    double keys = 1;
    for (const RowGroup& group : candidates_.groups) keys *= group.rows;
    const auto looks_at_fields = [&](const auto& item) {
      return !item.second.empty() && numbers_.changed_by(*item.first);
    };
    return keys > 1 && keys < kMostKeys && std::ranges::none_of(roles_.field_keys, looks_at_fields);
  }

  // Spoils r0 and r1.
  void number_row(Register sum, const RowGroup& group) {
    if (group.terms.empty()) assembler_.compute(kMove, sum, 0);
    for (const RowGroup::Term& term : group.terms) {
      const bool is_first = &term == &group.terms.front();
      look_up(assembler_, is_first ? sum : k0, trie_for(*term.encoder), term.of_entry);
      if (!is_first) assembler_.compute(kAdd, sum, k0);
    }
  }

  // Also leaves them in r3, as the digits of one number.
  Address store_row_numbers() {
    const Address stored = numbers_.reserve(candidates_.groups.size() * sizeof(uint64_t));
    for (size_t i = 0; const RowGroup& group : candidates_.groups) {
      const Register number = i == 0 ? k3 : k2;
      number_row(number, group);
      assembler_.store(stored + i * sizeof(uint64_t), number);
      if (i++ == 0) continue;
      assembler_.compute(kMultiply, k3, static_cast<int32_t>(group.rows));
      assembler_.compute(kAdd, k3, number);
    }
    return stored;
  }

  Trie trie_for(const Table& table) const { return trie_of(table, roles_.field_keys.at(&table)); }

  void apply(const Table& table) {
    if (!numbers_.changed_by(table)) return;
    if (candidates_.first_word.contains(&table)) return numbers_.apply(table, pick_winner(table));
    std::vector<uint32_t> entries(table.entries.size() + 1);
    std::iota(entries.begin(), entries.end(), 0);
    look_up(assembler_, k0, trie_for(table), entries);
    numbers_.apply(table, entries);
  }

  // Each group's row stays in a register. When those run out, the rows so far are ANDed into one
  // in the workspace. `get_number` puts the number of a group's row in r2.
  void find_rows(const std::function<void(size_t group)>& get_number) {
    const size_t row_bytes = candidates_.row_words * sizeof(uint64_t);
    size_t taken = 0;
    for (const RowGroup& group : candidates_.groups) {
      if (taken == std::size(kRowRegisters)) {
        const Address folded = rows_.size() > taken ? rows_[0] : numbers_.reserve(row_bytes);
        for (size_t word = 0; word < candidates_.row_words; ++word) {
          intersect(k0, word);
          assembler_.store(folded + word * sizeof(uint64_t), k0);
        }
        rows_ = {folded};
        taken = 0;
      }
      get_number(&group - candidates_.groups.data());
      rows_.push_back({kRowRegisters[taken++]});
      assembler_.point_to_row(rows_.back().base, k2, as_bytes(std::span(group.words)), row_bytes);
    }
  }

  // The entries of one word that every row leaves in. Spoils r3.
  void intersect(Register target, size_t word) {
    const size_t offset = word * sizeof(uint64_t);
    assembler_.load(target, rows_.front() + offset);
    for (const Address& row : std::span(rows_).subspan(1)) {
      assembler_.load(k3, row + offset);
      assembler_.compute(kAnd, target, k3);
    }
  }

  // Leaves in r0 a name for the first entry that matches, and returns the entry of each name. From
  // the last word to the first, r0 holds the first word that is not empty, and r1 how far on it is.
  std::vector<uint32_t> pick_winner(const Table& decider) {
    const size_t first = candidates_.first_word.at(&decider);
    const size_t words = words_of(decider);
    intersect(k0, first + words - 1);
    for (size_t word = words - 1; word-- > 0;) {
      intersect(k2, first + word);
      assembler_.compute(kMove, k3, k2);
      assembler_.compute(kSubtract, k3, 1);
      assembler_.compute(kShiftRightSigned, k3, 63);
      assembler_.compute(kAnd, k0, k3);
      assembler_.compute(kOr, k0, k2);
      assembler_.compute(word == words - 2 ? kMove : kAdd, k1, 64);
      assembler_.compute(kAnd, k1, k3);
    }
    assembler_.compute(kMove, k2, k0);
    assembler_.compute(kNegate, k2);
    assembler_.compute(kAnd, k0, k2);
    assembler_.set(k2, kDeBruijn);
    assembler_.compute(kMultiply, k0, k2);
    assembler_.compute(kShiftRight, k0, kDeBruijnShift);
    if (words > 1) assembler_.compute(kAdd, k0, k1);

    std::vector<uint32_t> entries(words * 64, decider.entries.size());
    for (uint32_t entry = 0; entry < decider.entries.size(); ++entry) {
      const uint64_t name = (kDeBruijn << (entry % kEntriesPerWord)) >> kDeBruijnShift;
      entries[entry / kEntriesPerWord * 64 + name] = entry;
    }
    return entries;
  }

  Roles roles_;
  Assembler assembler_;
  Numbers numbers_;
  Candidates candidates_;
  std::vector<Address> rows_;
};

}  // namespace

XdpClassifier xdp_classifier(const Pipeline& pipeline) {
  const std::vector<const Field*> fields = fields_of(pipeline);
  XdpClassifier classifier = Lowering(pipeline, fields).take();
  classifier.fields = fields;
  if (classifier.instructions.size() > kMostInstructions) {
    throw Refusal("the model takes {} BPF instructions, and XDP has room for {}; use a smaller one",
                  classifier.instructions.size(), kMostInstructions);
  }
  return classifier;
}

}  // namespace offramp
