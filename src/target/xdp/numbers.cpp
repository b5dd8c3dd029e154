#include "target/xdp/numbers.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "packet/catalogue.h"
#include "support/error.h"

namespace offramp {
namespace {

using enum Alu;
using enum Register;

constexpr int kSignBit = 63;

constexpr size_t whole_words(size_t bytes) { return (bytes + 7) / 8 * 8; }

// A number in each row of a table's data, and what is done with it.
struct Column {
  Effect effect;
  size_t parameter = 0;
  Alu operation = kMove;
  size_t offset = 0;
  size_t bytes = 0;
};

// The first table to change a variable simply stores the outcome, which is known ahead. Later ones
// set it by clearing it and adding to it, so that a miss can do nothing.
uint64_t cell_of(const Table& table, uint32_t entry, const Column& column, uint64_t start) {
  const bool hits = entry < table.entries.size();
  const uint64_t value = hits ? table.entries[entry].data[column.parameter].get_ui() : 0;
  if (column.operation == kAnd) return hits ? 0 : ~uint64_t{0};
  if (column.operation != kMove || (hits && column.effect.op == Op::kSet)) return value;
  return column.effect.op == Op::kOr ? start | value : start + value;
}

}  // namespace

Numbers::Numbers(const Pipeline& pipeline, const std::set<VariableId>& codes, Assembler& assembler)
    : pipeline_(pipeline),
      codes_(codes),
      assembler_(assembler),
      used_(whole_words(kFieldCount * sizeof(uint32_t))) {
  const auto& start = std::get<Table>(pipeline.steps.front());
  for (size_t i = 0; i < start.effects.size(); ++i) {
    starts_[start.effects[i].variable] = start.entries.at(0).data[i].get_ui();
  }
}

bool Numbers::changed_by(const Table& table) const {
  return std::ranges::any_of(
      table.effects, [&](const Effect& effect) { return !codes_.contains(effect.variable); });
}

void Numbers::apply(const Table& table, std::span<const uint32_t> entries) {
  std::vector<Column> columns;
  size_t row_bytes = 0;
  for (size_t i = 0; i < table.effects.size(); ++i) {
    const auto [variable, op] = table.effects[i];
    const int bits = pipeline_.variables[variable].bits;
    // A wider variable can be neither a score nor the class, so nothing reads it.
    if (codes_.contains(variable) || bits > 64) continue;
    const auto add_column = [&](Alu operation) {
      const size_t bytes = bits <= 32 ? 4 : 8;
      const size_t offset = (row_bytes + bytes - 1) / bytes * bytes;
      columns.push_back({table.effects[i], i, operation, offset, bytes});
      row_bytes = offset + bytes;
    };
    if (!addresses_.contains(variable)) {
      add_column(kMove);
      address_of(variable);
      continue;
    }
    if (op == Op::kSet) add_column(kAnd);
    add_column(op == Op::kOr ? kOr : kAdd);
  }
  if (columns.empty()) return;

  if (columns.size() > 1) row_bytes = whole_words(row_bytes);
  std::vector<std::byte> rows(entries.size() * row_bytes);
  for (size_t row = 0; row < entries.size(); ++row) {
    for (const Column& column : columns) {
      const uint64_t cell =
          cell_of(table, entries[row], column, first_value(column.effect.variable));
      std::memcpy(&rows[row * row_bytes + column.offset], &cell, column.bytes);
    }
  }
  assembler_.point_to_row(k1, k0, rows, row_bytes);
  for (const Column& column : columns) {
    assembler_.load(k0, {k1, column.offset}, column.bytes);
    update(column.effect.variable, column.operation, k0);
  }
}

void Numbers::run(const Sum& sum) {
  for (size_t i = 0; i < sum.targets.size(); ++i) {
    read(k0, sum.sources[i]);
    update(sum.targets[i], kAdd, k0);
  }
}

void Numbers::run(const Vote& vote) {
  auto margin = vote.margins.begin();
  for (size_t i = 0; i < vote.tallies.size(); ++i) {
    for (size_t j = i + 1; j < vote.tallies.size(); ++j) {
      read(k0, *margin++);
      assembler_.compute(kNegate, k0);
      assembler_.compute(kShiftRight, k0, kSignBit);
      assembler_.compute(kMove, k1, k0);
      assembler_.compute(kXor, k1, 1);
      update(vote.tallies[i], kAdd, k0);
      update(vote.tallies[j], kAdd, k1);
    }
  }
}

// r0 is the index of the best score so far, and r1 that score.
void Numbers::run(const Highest& highest) {
  assembler_.compute(kMove, k0, 0);
  read(k1, highest.scores.front());
  for (size_t i = 1; i < highest.scores.size(); ++i) {
    read(k3, highest.scores[i]);
    assembler_.compute(kMove, k2, k1);
    assembler_.compute(kSubtract, k2, k3);
    assembler_.compute(kMove, k3, k2);
    assembler_.compute(kShiftRightSigned, k3, kSignBit);
    assembler_.compute(kAnd, k2, k3);
    assembler_.compute(kSubtract, k1, k2);
    choose(static_cast<int32_t>(i));
  }
  if (highest.lead) flag_unsure(highest);
  assembler_.store(address_of(pipeline_.result), k0);
}

// Counts the scores above the best less the lead. The best itself is one of them.
void Numbers::flag_unsure(const Highest& highest) {
  read(k2, *highest.lead);
  assembler_.compute(kSubtract, k2, k1);
  assembler_.compute(kMove, k3, 1);
  for (const VariableId score : highest.scores) {
    read(k1, score);
    assembler_.compute(kAdd, k1, k2);
    assembler_.compute(kNegate, k1);
    assembler_.compute(kShiftRight, k1, kSignBit);
    assembler_.compute(kSubtract, k3, k1);
  }
  assembler_.compute(kShiftRightSigned, k3, kSignBit);
  choose(static_cast<int32_t>(highest.scores.size()));
}

// r0 = index, where the mask in r3 is set.
void Numbers::choose(int32_t index) {
  assembler_.compute(kMove, k2, k0);
  assembler_.compute(kXor, k2, index);
  assembler_.compute(kAnd, k2, k3);
  assembler_.compute(kXor, k0, k2);
}

void Numbers::load(Register target, VariableId variable) {
  if (!addresses_.contains(variable)) return assembler_.set(target, first_value(variable));
  assembler_.load(target, addresses_.at(variable));
}

void Numbers::read(Register target, VariableId variable) {
  if (codes_.contains(variable)) throw Refusal("XDP cannot both match on a number and sum it");
  load(target, variable);
  const Variable& number = pipeline_.variables[variable];
  if (number.bits == 64) return;
  assembler_.compute(kShiftLeft, target, 64 - number.bits);
  assembler_.compute(number.is_signed ? kShiftRightSigned : kShiftRight, target, 64 - number.bits);
}

Address Numbers::reserve(size_t bytes) {
  used_ += bytes;
  return kWorkspace + (used_ - bytes);
}

Address Numbers::address_of(VariableId variable) {
  if (codes_.contains(variable)) throw Refusal("XDP cannot both match on a number and sum it");
  if (!addresses_.contains(variable)) addresses_[variable] = reserve(sizeof(uint64_t));
  return addresses_.at(variable);
}

uint64_t Numbers::first_value(VariableId variable) const {
  return starts_.contains(variable) ? starts_.at(variable) : 0;
}

// Spoils `operand` and r2.
void Numbers::update(VariableId variable, Alu operation, Register operand) {
  if (operation != kMove) {
    load(k2, variable);
    assembler_.compute(operation, operand, k2);
  }
  assembler_.store(address_of(variable), operand);
}

}  // namespace offramp
