#include "target/p4/loaded.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "pipeline/entry_text.h"
#include "support/error.h"
#include "target/p4/policy.h"

namespace offramp {
namespace {

bool overlap(const P4Table& table, const Entry& a, const Entry& b) {
  for (size_t i = 0; i < table.keys.size(); ++i) {
    const Pattern& x = a.patterns[i];
    const Pattern& y = b.patterns[i];
    if (table.keys[i].match == Match::kRange ? x.value > y.extent || y.value > x.extent
                                             : ((x.value ^ y.value) & x.extent & y.extent) != 0) {
      return false;
    }
  }
  return true;
}

bool before(const Entry& a, const Entry& b) {
  return std::ranges::lexicographical_compare(a.patterns, b.patterns, {}, &Pattern::value,
                                              &Pattern::value);
}

// Of entries with one rank, sorted by their patterns. Without priorities, only equal ones overlap.
void refuse_ties(const P4Table& table, std::span<const P4Entry> tied) {
  for (size_t i = 0; i < tied.size(); ++i) {
    const size_t end = table.needs_priority() ? tied.size() : std::min(i + 2, tied.size());
    for (size_t j = i + 1; j < end; ++j) {
      if (tied[i] != tied[j] && overlap(table, tied[i].entry, tied[j].entry)) {
        throw Refusal("two entries of table {} match the same packets, and neither comes first",
                      table.name);
      }
    }
  }
}

}  // namespace

LoadedTables::LoadedTables(const Pipeline& program, Architecture architecture)
    : program_(program),
      architecture_(architecture),
      tables_(p4_declarations(program, architecture)),
      ranks_(tables_.size()) {
  for (size_t i = 0; i < tables_.size(); ++i)
    by_name_[tables_[i].name] = by_name_[tables_[i].full_name()] = i;
}

size_t LoadedTables::find_table(std::string_view name) const {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) throw Error("the program has no table {:.80}", name);
  return found->second;
}

uint32_t LoadedTables::find_action(size_t table, std::string_view name) const {
  const auto& actions = tables_[table].actions;
  const auto found = std::ranges::find_if(actions, [&](const P4Action& action) {
    return action.name == name || tables_[table].full_name(action) == name;
  });
  if (found == actions.end())
    throw Error("table {} has no action {:.80}", tables_[table].name, name);
  return found - actions.begin();
}

void LoadedTables::add(size_t table, P4Entry entry, int64_t rank) {
  const P4Table& declared = tables_[table];
  if (declared.keys.empty()) throw Error("table {} takes only a default action", declared.name);
  if (!declared.needs_priority()) {
    rank = 0;
    for (const Pattern& pattern : entry.entry.patterns) rank -= prefix_length(pattern);
  }
  tables_[table].entries.push_back(std::move(entry));
  ranks_[table].push_back(rank);
}

void LoadedTables::set_default(size_t table, P4Entry entry) {
  if (!tables_[table].keys.empty())
    throw Error("table {} has a fixed default action", tables_[table].name);
  tables_[table].entries = {std::move(entry)};
}

std::vector<P4Entry> LoadedTables::in_order(size_t table, uint32_t version) {
  std::vector<P4Entry>& entries = tables_[table].entries;
  const std::vector<int64_t>& ranks = ranks_[table];
  if (entries.size() > tables_[table].size) {
    throw Refusal("table {} holds {} entries, not {}", tables_[table].name, tables_[table].size,
                  entries.size());
  }
  std::vector<size_t> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](size_t i) {
    return program_.hitless && entries[i].entry.patterns[0].value != version;
  });
  std::ranges::sort(order, [&](size_t a, size_t b) {
    return ranks[a] != ranks[b] ? ranks[a] < ranks[b] : before(entries[a].entry, entries[b].entry);
  });

  std::vector<P4Entry> sorted;
  for (size_t i = 0, first_tied = 0; i < order.size(); ++i) {
    sorted.push_back(std::move(entries[order[i]]));
    if (i + 1 < order.size() && ranks[order[i + 1]] == ranks[order[i]]) continue;
    refuse_ties(tables_[table], std::span(sorted).subspan(std::exchange(first_tied, i + 1)));
  }
  return sorted;
}

Pipeline LoadedTables::pipeline() && {
  Pipeline loaded = program_;
  const std::vector<Table*> tables = tables_of(loaded);

  // Until it is set, the start table's action has zeros.
  std::vector<Bits> start(tables_[0].actions[0].parameters.size());
  for (P4Entry& given : tables_[0].entries) {
    if (given.entry.patterns.empty() || given.entry.patterns[0].value == 0)
      start = given.entry.data;
  }
  const size_t versioned = program_.hitless ? 1 : 0;
  const uint32_t version = program_.hitless ? start[0].get_ui() : 0;
  tables[0]->entries = {{{}, {start.begin() + versioned, start.end()}}};

  for (size_t i = 1; i < tables.size(); ++i) {
    tables[i]->entries.clear();
    for (P4Entry& given : in_order(i, version)) {
      auto& patterns = given.entry.patterns;
      patterns.erase(patterns.begin(), patterns.begin() + versioned);
      if (tables_[i].padding > 0) {
        const Bits possible = ones(tables[i]->keys.back().slice.bits);
        if (patterns.back().value > possible) continue;
        patterns.back().extent &= possible;
      }
      tables[i]->entries.push_back(std::move(given.entry));
    }
  }

  const std::vector<P4Entry> policy = in_order(tables.size(), version);
  const std::vector<P4Entry> wanted = default_policy_entries(program_, architecture_, version);
  for (size_t label = 0; label < loaded.labels.size(); ++label) {
    if (std::ranges::count(policy, wanted[label]) == 0)
      loaded.labels[label] += ", but not sent to its port";
  }
  return loaded;
}

}  // namespace offramp
