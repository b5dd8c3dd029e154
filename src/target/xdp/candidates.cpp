#include "target/xdp/candidates.h"

#include <algorithm>
#include <array>
#include <utility>

#include "support/error.h"

namespace offramp {
namespace {

using Row = std::vector<uint64_t>;

// The entries of one decider that a bit of a code rules out, if it is 0 and if it is 1.
struct BitTest {
  size_t bit = 0;
  size_t first_word = 0;
  std::array<Row, 2> ruled_out;
};

struct Code {
  Bits start;
  Bits owned;  // The bits that some encoder changes.
  std::vector<BitTest> tests;
};

using Codes = std::map<VariableId, Code>;

int bit_of(const Bits& value, size_t bit) { return mpz_tstbit(value.get_mpz_t(), bit); }

void mark(std::span<uint64_t> row, size_t entry) {
  row[entry / kEntriesPerWord] |= uint64_t{1} << (entry % kEntriesPerWord);
}

void add_tests(Codes& codes, const Table& decider, size_t first_word) {
  const Row none(words_of(decider));
  for (size_t key = 0; key < decider.keys.size(); ++key) {
    const Slice& slice = decider.keys[key].slice;
    std::vector<BitTest>& tests = codes[slice.variable].tests;
    const size_t first = tests.size();
    for (int bit = 0; bit < slice.bits; ++bit) {
      tests.push_back({static_cast<size_t>(slice.low + bit), first_word, {none, none}});
    }
    for (size_t entry = 0; entry < decider.entries.size(); ++entry) {
      const auto& [value, mask] = decider.entries[entry].patterns[key];
      for (size_t bit = mpz_scan1(mask.get_mpz_t(), 0); std::cmp_less(bit, slice.bits);
           bit = mpz_scan1(mask.get_mpz_t(), bit + 1)) {
        mark(tests[first + bit].ruled_out[1 - bit_of(value, bit)], entry);
      }
    }
  }
}

void rule_out(std::span<uint64_t> row, const BitTest& test, const Bits& code) {
  const Row& entries = test.ruled_out[bit_of(code, test.bit)];
  for (size_t i = 0; i < entries.size(); ++i) row[test.first_word + i] &= ~entries[i];
}

// What one effect of an encoder makes of its code, for each entry and for a miss.
std::vector<Bits> values_of(const Table& encoder, size_t effect, const Code& code) {
  const bool sets = encoder.effects[effect].op == Op::kSet;
  std::vector<Bits> values;
  values.reserve(encoder.entries.size() + 1);
  for (const Entry& entry : encoder.entries) {
    values.push_back(sets ? entry.data[effect] : entry.data[effect] | code.start);
  }
  values.push_back(code.start);
  return values;
}

// The tests of the bits that an effect changes, which no other effect may change.
std::vector<const BitTest*> claim_tests(Code& code, std::span<const Bits> values,
                                        const Table& encoder, Op op) {
  Bits changed;
  for (const Bits& value : values) changed |= value ^ code.start;
  if ((code.owned & changed) != 0 || (op == Op::kSet && code.owned != 0)) {
    throw Refusal("table {} overwrites another's code, which XDP cannot run", encoder.name);
  }
  code.owned |= changed;
  std::vector<const BitTest*> tests;
  for (const BitTest& test : code.tests) {
    if (bit_of(changed, test.bit) != 0) tests.push_back(&test);
  }
  return tests;
}

void apply_effect(std::vector<Row>& rows, std::span<const Bits> values,
                  std::span<const BitTest* const> tests) {
  if (tests.empty()) return;
  const size_t begin = tests.front()->first_word;
  const size_t end = tests.back()->first_word + tests.back()->ruled_out[0].size();
  Row left(end);
  for (size_t entry = 0; entry < rows.size(); ++entry) {
    // In a forest, neighbouring entries give most trees the same code.
    if (entry == 0 || values[entry] != values[entry - 1]) {
      std::fill(left.begin() + begin, left.end(), ~uint64_t{0});
      for (const BitTest* test : tests) rule_out(left, *test, values[entry]);
    }
    for (size_t word = begin; word < end; ++word) rows[entry][word] &= left[word];
  }
}

RowGroup group_of(const Table& encoder, const Trie& trie, Codes& codes, const Row& all) {
  std::vector<Row> rows(encoder.entries.size() + 1, all);
  for (size_t i = 0; i < encoder.effects.size(); ++i) {
    const auto code = codes.find(encoder.effects[i].variable);
    if (code == codes.end()) continue;
    const std::vector<Bits> values = values_of(encoder, i, code->second);
    apply_effect(rows, values, claim_tests(code->second, values, encoder, encoder.effects[i].op));
  }

  RowGroup group{.terms = {{&encoder}}};
  std::map<Row, uint32_t> numbers;
  const auto number_of = [&](const Row& row) {
    const auto [place, is_new] = numbers.try_emplace(row, numbers.size());
    if (is_new) group.words.insert(group.words.end(), row.begin(), row.end());
    return place->second;
  };
  // A key of zeros leads through the first node of every level.
  number_of(rows[trie.levels.back().cells.front()]);
  for (const Row& row : rows) group.terms[0].of_entry.push_back(number_of(row));
  group.rows = numbers.size();
  return group;
}

}  // namespace

Candidates candidates_of(const Pipeline& pipeline, const Roles& roles, const Tries& tries) {
  Candidates candidates;
  Codes codes;
  Row all;
  for (const Table* decider : roles.deciders) {
    const size_t first = candidates.first_word[decider] = all.size();
    add_tests(codes, *decider, first);
    all.resize(first + words_of(*decider));
    for (size_t entry = 0; entry <= decider->entries.size(); ++entry) {
      mark(std::span(all).subspan(first), entry);
    }
  }
  candidates.row_words = all.size();

  const auto& start = std::get<Table>(pipeline.steps.front());
  for (size_t i = 0; i < start.effects.size(); ++i) {
    const auto code = codes.find(start.effects[i].variable);
    if (code != codes.end()) code->second.start = start.entries.at(0).data[i];
  }

  candidates.groups.resize(1);
  for (const Table* encoder : roles.encoders) {
    candidates.groups.push_back(group_of(*encoder, tries.at(encoder), codes, all));
  }
  for (const auto& [variable, code] : codes) {
    for (const BitTest& test : code.tests) {
      if (bit_of(code.owned, test.bit) == 0) rule_out(all, test, code.start);
    }
  }
  candidates.groups[0] = {.rows = 1, .words = all};
  return candidates;
}

}  // namespace offramp
