#include "target/xdp/classifier.h"

#include <numeric>
#include <utility>

#include "support/error.h"
#include "support/overloaded.h"
#include "target/xdp/assembler.h"
#include "target/xdp/candidates.h"
#include "target/xdp/numbers.h"
#include "target/xdp/roles.h"
#include "target/xdp/sharing.h"
#include "target/xdp/trie.h"

namespace offramp {
namespace {

using enum Alu;
using enum Register;

constexpr Register kRowRegisters[] = {k4, k5, k6, k7, k8};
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
    for (const auto& [table, key] : roles_.field_keys) tries_[table] = trie_of(*table, key);
    if (!roles_.deciders.empty()) {
      candidates_ = candidates_of(pipeline, roles_, tries_);
      share_rows(candidates_, roles_, std::size(kRowRegisters) - 1);
      find_rows();
    }
    const Overloaded run{[&](const Table& table) { apply(table); },
                         [](const Gather&) {},  // A trie reads its key where the bits lie.
                         [&](const auto& arithmetic) { numbers_.run(arithmetic); }};
    for (const Step& step : pipeline.steps) std::visit(run, step);
    numbers_.read(k0, pipeline.result);
  }

  XdpClassifier take() {
    return {.instructions = assembler_.take_instructions(),
            .tables = assembler_.take_tables(),
            .workspace_bytes = numbers_.workspace_bytes()};
  }

 private:
  void apply(const Table& table) {
    if (!numbers_.changed_by(table)) return;
    if (candidates_.first_word.contains(&table)) return numbers_.apply(table, pick_winner(table));
    std::vector<uint32_t> entries(table.entries.size() + 1);
    std::iota(entries.begin(), entries.end(), 0);
    walk(tries_.at(&table), entries);
    numbers_.apply(table, entries);
  }

  // r0 = answers[the entry that the packet hits]
  void walk(const Trie& trie, std::span<const uint32_t> answers) {
    if (trie.levels.empty()) assembler_.compute(kMove, k0, static_cast<int32_t>(answers.front()));
    bool begun = false;
    for (const Trie::Level& level : trie.levels) {
      for (const FieldBits& part : level.digit) {
        read_bits(begun ? k1 : k0, part);
        if (!std::exchange(begun, true)) continue;
        assembler_.compute(kShiftLeft, k0, part.bits);
        assembler_.compute(kOr, k0, k1);
      }
      cells_ = level.cells;
      if (&level == &trie.levels.back()) {
        for (uint32_t& cell : cells_) cell = answers[cell];
      }
      assembler_.translate(k0, k1, cells_);
    }
  }

  void read_bits(Register target, const FieldBits& part) {
    assembler_.load(target, kWorkspace + part.field->id * sizeof(uint32_t), sizeof(uint32_t));
    if (part.low > 0) assembler_.compute(kShiftRight, target, part.low);
    if (part.low + part.bits < part.field->bits) {
      assembler_.compute(kAnd, target, (1 << part.bits) - 1);
    }
  }

  // Each group's row stays in a register. When those run out, the rows so far are ANDed into one
  // in the workspace.
  void find_rows() {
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
      assembler_.compute(kMove, k2, 0);
      for (const RowGroup::Term& term : group.terms) {
        walk(tries_.at(term.encoder), term.of_entry);
        assembler_.compute(kAdd, k2, k0);
      }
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
  Tries tries_;
  Candidates candidates_;
  std::vector<Address> rows_;
  std::vector<uint32_t> cells_;  // Kept, to spare each level a fresh allocation.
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
