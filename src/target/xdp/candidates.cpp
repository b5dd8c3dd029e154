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

// Neighbouring entries that give a code the same value, as most do in a forest.
struct Stretch {
  const Bits* value = nullptr;
  size_t end = 0;
};

// The last is for a miss, which leaves the code as it started.
std::vector<Stretch> stretches_of(const Table& encoder, size_t effect, const Code& code) {
  std::vector<Stretch> stretches;
  for (size_t entry = 0; entry < encoder.entries.size(); ++entry) {
    const Bits& value = encoder.entries[entry].data[effect];
    if (stretches.empty() || *stretches.back().value != value) stretches.push_back({&value});
    stretches.back().end = entry + 1;
  }
  stretches.push_back({&code.start, encoder.entries.size() + 1});
  return stretches;
}

// The tests of the bits that an effect changes, which no other effect may change. In those bits the
// code becomes the effect's value, whether that is set or ORed in.
std::vector<const BitTest*> claim_tests(Code& code, std::span<const Stretch> stretches,
                                        const Table& encoder, Op op) {
  Bits changed;
  for (const Stretch& stretch : stretches) changed |= *stretch.value ^ code.start;
  if (op == Op::kOr) changed &= ~code.start;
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

void apply_effect(std::vector<Row>& rows, std::span<const Stretch> stretches,
                  std::span<const BitTest* const> tests) {
  if (tests.empty()) return;
  const size_t begin = tests.front()->first_word;
  const size_t end = tests.back()->first_word + tests.back()->ruled_out[0].size();
  Row left(end);
  for (size_t entry = 0; const Stretch& stretch : stretches) {
    std::fill(left.begin() + begin, left.end(), ~uint64_t{0});
    for (const BitTest* test : tests) rule_out(left, *test, *stretch.value);
    for (; entry < stretch.end; ++entry) {
      for (size_t word = begin; word < end; ++word) rows[entry][word] &= left[word];
    }
  }
}

RowGroup group_of(const Table& encoder, Codes& codes, const Row& all) {
  std::vector<Row> rows(encoder.entries.size() + 1, all);
  for (size_t i = 0; i < encoder.effects.size(); ++i) {
    const auto code = codes.find(encoder.effects[i].variable);
    if (code == codes.end()) continue;
    const std::vector<Stretch> stretches = stretches_of(encoder, i, code->second);
    apply_effect(rows, stretches,
                 claim_tests(code->second, stretches, encoder, encoder.effects[i].op));
  }

  RowGroup group{.terms = {{&encoder}}};
  std::map<Row, uint32_t> numbers;
  const auto number_of = [&](const Row& row) {
    const auto [place, is_new] = numbers.try_emplace(row, numbers.size());
    if (is_new) group.words.insert(group.words.end(), row.begin(), row.end());
    return place->second;
  };
  const auto matches_zeros = [](const Entry& entry) {
    return std::ranges::all_of(entry.patterns, [](const Pattern& key) { return key.value == 0; });
  };
  number_of(rows[std::ranges::find_if(encoder.entries, matches_zeros) - encoder.entries.begin()]);
  for (const Row& row : rows) group.terms[0].of_entry.push_back(number_of(row));
  group.rows = numbers.size();
  return group;
}

}  // namespace

Candidates candidates_of(const Pipeline& pipeline, const Roles& roles) {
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
    candidates.groups.push_back(group_of(*encoder, codes, all));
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
