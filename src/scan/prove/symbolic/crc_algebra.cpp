#include "scan/prove/symbolic/crc_algebra.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <tuple>

namespace offramp::proof {
namespace {

using Words = std::vector<uint64_t>;

struct Affine : Datum {
  uint64_t origin = 0;
  Words flips;           // For each bit of the seed and then of the data; those past the end are 0.
  uint64_t varying = 0;  // All flips together.
  uint64_t bias = 0;     // Added at the end, as a table's address is to an index.

  uint64_t flip(size_t bit) const { return bit < flips.size() ? flips[bit] : 0; }
  uint64_t possible() const { return origin | varying; }
};

// Gives a constant the form of data.
class Operand {
 public:
  explicit Operand(const Value& value)
      : affine_(value.is_data() ? static_cast<const Affine*>(value.datum.get()) : &constant_) {
    constant_.origin = value.number;
  }
  Operand(const Operand&) = delete;
  const Affine& operator*() const { return *affine_; }
  const Affine* operator->() const { return affine_; }

 private:
  Affine constant_;
  const Affine* affine_;
};

// A linear space of rows of words, in echelon form.
class Span {
 public:
  // Takes out of `row` all that the space holds. True if nothing is left.
  bool reduce(Words& row) const {
    for (const auto& [word, bit, basis] : rows_) {
      if ((row[word] & bit) == 0) continue;
      for (size_t i = 0; i < row.size(); ++i) row[i] ^= basis[i];
    }
    return std::ranges::count(row, 0) == std::ssize(row);
  }

  void add(Words& row) {
    if (reduce(row)) return;
    const size_t word = std::ranges::find_if(row, std::identity{}) - row.begin();
    rows_.emplace_back(word, std::bit_floor(row[word]), row);
  }

  size_t rank() const { return rows_.size(); }
  const Words& basis(size_t index) const { return std::get<Words>(rows_[index]); }

 private:
  std::vector<std::tuple<size_t, uint64_t, Words>> rows_;
};

// Whether `function` is affine on all the values that `a` and `b` take together.
template <typename Function>
bool is_affine_by_exhaustion(const Affine& a, const Affine& b, uint64_t mask, Function function) {
  constexpr size_t kHighestRank = 8;
  Span span;
  Words row(2);
  for (size_t bit = 0; bit < std::max(a.flips.size(), b.flips.size()); ++bit) {
    row = {a.flip(bit) & mask, b.flip(bit)};
    if (row[0] != 0 || row[1] != 0) span.add(row);
    if (span.rank() > kHighestRank) return false;
  }
  std::vector<std::array<uint64_t, 3>> points = {
      {a.origin, b.origin, function(a.origin, b.origin)}};
  for (size_t i = 0; i < span.rank(); ++i) {
    const Words& along = span.basis(i);
    const uint64_t flip = function(a.origin ^ along[0], b.origin ^ along[1]) ^ points[0][2];
    for (size_t known = 0, count = points.size(); known < count; ++known) {
      const auto [x, y, result] = points[known];
      if (function(x ^ along[0], y ^ along[1]) != (result ^ flip)) return false;
      points.push_back({x ^ along[0], y ^ along[1], result ^ flip});
    }
  }
  return true;
}

class CrcAlgebra : public Algebra {
 public:
  explicit CrcAlgebra(const CrcFunction& reference)
      : reference_(reference), seed_bits_(reference.seeded ? std::bit_width(reference.mask()) : 0) {
    Affine& first = registers_.emplace_back();
    first.origin = reference.start(0);
    for (size_t bit = 0; bit < seed_bits_; ++bit) {
      first.flips.push_back(reference.start(uint64_t{1} << bit) ^ first.origin);
    }
  }

  Value input(size_t position, size_t size) override {
    Words flips(seed_bits_ + 8 * position);
    for (size_t bit = 0; bit < 8 * size; ++bit) flips.push_back(uint64_t{1} << bit);
    return make(8 * size, 0, std::move(flips));
  }

  Value seed(unsigned width) override {
    if (width < seed_bits_) return {};
    Words flips;
    for (size_t bit = 0; bit < seed_bits_; ++bit) {
      flips.push_back(uint64_t{1} << bit & reference_.mask());
    }
    return make(width, 0, std::move(flips));
  }

  Value apply(const Instruction& in, const Value& left, const Value& right) override {
    const Operand a(left);
    const Operand b(right);
    if (in.op == Op::kAdd && in.width == 64) {
      if (auto address = add_to_address(*a, *b)) return std::move(*address);
    }
    if (a->bias != 0 || b->bias != 0) return {};

    const unsigned width = in.result_width;
    const uint64_t mask = ones(width);
    const uint64_t origin = compute(in, a->origin, b->origin);
    const uint64_t amount = b->origin;
    const uint64_t carries = a->possible() & b->possible() & mask >> 1;
    const bool masks = (in.op == Op::kAnd || in.op == Op::kOr) && (a->varying & b->varying) == 0;
    if (in.op == Op::kXor || (in.op == Op::kAdd && carries == 0)) {
      return make(width, origin, zip(*a, *b, [](uint64_t x, uint64_t y) { return x ^ y; }));
    }
    if (masks) {
      const uint64_t keep_a = in.op == Op::kAnd ? b->origin : ~b->origin;
      const uint64_t keep_b = in.op == Op::kAnd ? a->origin : ~a->origin;
      return make(width, origin,
                  zip(*a, *b, [=](uint64_t x, uint64_t y) { return (x & keep_a) | (y & keep_b); }));
    }
    if (in.op == Op::kResize)
      return make(width, origin, each(*a, [=](uint64_t x) { return x & mask; }));
    if (right.is_constant() && in.op == Op::kShiftRight) {
      return make(width, origin, each(*a, [=](uint64_t x) { return x >> amount; }));
    }
    if (right.is_constant() && in.op == Op::kShiftLeft) {
      return make(width, origin, each(*a, [=](uint64_t x) { return x << amount & mask; }));
    }
    if (right.is_constant() && in.op == Op::kMul && std::has_single_bit(amount)) {
      return make(width, origin, each(*a, [=](uint64_t x) { return x * amount & mask; }));
    }
    if (!is_affine(in, left, right)) return {};
    work += 4 * a->flips.size();
    return make(width, origin, zip(*a, *b, [&](uint64_t x, uint64_t y) -> uint64_t {
                  return (x | y) == 0 ? 0 : compute(in, a->origin ^ x, b->origin ^ y) ^ origin;
                }));
  }

  // The result is `no`, plus the difference of the two where the condition holds. That is affine if
  // the difference is the same wherever the condition holds.
  Value select(const Value& condition, const Value& yes, const Value& no) override {
    const Operand c(condition);
    const Operand a(yes);
    const Operand b(no);
    if (a->bias != 0 || b->bias != 0) return {};
    const size_t bits = std::max({c->flips.size(), a->flips.size(), b->flips.size()});
    const size_t toggle = std::ranges::find(c->flips, 1) - c->flips.begin();
    const uint64_t drift = a->flip(toggle) ^ b->flip(toggle);
    const uint64_t difference = a->origin ^ b->origin ^ (c->origin != 0 ? 0 : drift);
    Words flips(bits);
    for (size_t bit = 0; bit < bits; ++bit) {
      const uint64_t toggles = -c->flip(bit);
      if ((a->flip(bit) ^ b->flip(bit)) != (drift & toggles)) return {};
      flips[bit] = b->flip(bit) ^ (difference & toggles);
    }
    return make(yes.width, c->origin != 0 ? a->origin : b->origin, std::move(flips));
  }

  Value look_up(const Value& address, unsigned width, const Reader& read) override {
    const Operand index(address);
    const unsigned shift = std::countr_zero(index->varying);
    constexpr uint64_t kLargestTable = 1 << 16;
    if (index->varying >> shift >= kLargestTable) {
      throw Obstacle{Obstacle::kFinal, "it looks up too large a table"};
    }
    const uint64_t first = (index->origin & ~index->varying) + index->bias;
    // A table on the stack or in a context may change from one look-up to the next.
    Words& table = tables_[{first, index->varying, width}];
    if (table.empty() || object_of(first) >= kFirstStackObject) {
      table = read_affine_table(first, index->varying, read);
    }
    if (table.empty()) return {};
    const uint64_t origin = table[(index->origin & index->varying) >> shift];
    return make(width, origin,
                each(*index, [&](uint64_t x) { return table[x >> shift] ^ table[0]; }));
  }

  bool is_right(const Value& result, size_t length) override {
    const Operand actual(result);
    const Affine& expected = register_after(length);
    const auto agrees = [&](uint64_t value, uint64_t state) {
      return (value & reference_.mask()) == reference_.arrange(reference_.crc.finish(state));
    };
    if (actual->bias != 0 || actual->flips.size() > expected.flips.size()) return false;
    for (size_t bit = 0; bit < expected.flips.size(); ++bit) {
      if (!agrees(actual->origin ^ actual->flip(bit), expected.origin ^ expected.flips[bit])) {
        return false;
      }
    }
    return agrees(actual->origin, expected.origin);
  }

  size_t warm_up() const override { return (reference_.crc.width + 7) / 8; }

  // The cells already take every value that they ever will, so they are their own invariant.
  void generalise(std::span<const Change>, Cut cut) override { cut_ = cut.position; }

  bool holds(std::span<const Change> cells, size_t position) override {
    std::deque<Operand> operands;
    std::vector<const Affine*> before = {&register_after(cut_)};
    std::vector<const Affine*> after = {&register_after(position)};
    for (const Change cell : cells) {
      const Affine& old = *operands.emplace_back(*cell.before);
      const Affine& now = *operands.emplace_back(*cell.after);
      if (cell.after->width != cell.before->width || cell.after->slopes != Slopes{} ||
          old.bias != now.bias) {
        *cell.before = {};
        return false;
      }
      before.push_back(&old);
      after.push_back(&now);
    }
    if (lies_within(after, before)) return true;
    throw Obstacle{Obstacle::kPeriod, "its loop does not take the CRC's step"};
  }

 private:
  Value make(unsigned width, uint64_t origin, Words flips, uint64_t bias = 0) {
    work += flips.size() + 100;
    auto affine = std::make_shared<Affine>();
    for (const uint64_t flip : flips) affine->varying |= flip;
    if (affine->varying == 0) return constant(width, origin + bias);
    affine->origin = origin;
    affine->flips = std::move(flips);
    affine->bias = bias;
    return {.width = width, .datum = std::move(affine)};
  }

  template <typename Function>
  static Words each(const Affine& a, Function function) {
    Words flips(a.flips.size());
    std::ranges::transform(a.flips, flips.begin(), function);
    return flips;
  }

  template <typename Function>
  static Words zip(const Affine& a, const Affine& b, Function function) {
    Words flips(std::max(a.flips.size(), b.flips.size()));
    for (size_t bit = 0; bit < flips.size(); ++bit) flips[bit] = function(a.flip(bit), b.flip(bit));
    return flips;
  }

  std::optional<Value> add_to_address(const Affine& a, const Affine& b) {
    if (a.varying != 0 && b.varying != 0) {
      if ((a.bias | b.bias) == 0 || (a.possible() & b.possible()) != 0) return std::nullopt;
      return make(64, a.origin | b.origin, zip(a, b, std::bit_or{}), a.bias + b.bias);
    }
    const Affine& index = a.varying != 0 ? a : b;
    const uint64_t base = (a.varying != 0 ? b : a).origin;
    const bool is_address = base >= address_of(1) && base < address_of(kObjectLimit);
    if (index.bias == 0 && (!is_address || (base & index.possible()) == 0)) return std::nullopt;
    return make(64, index.origin, index.flips, index.bias + base);
  }

  bool is_affine(const Instruction& in, const Value& left, const Value& right) {
    const Op op = in.op;
    const Operand a(left);
    const Operand b(right);
    if (op == Op::kSignExtend || op == Op::kSwapBytes || op == Op::kReverseBits ||
        op == Op::kCrc32c || (op == Op::kAdd && a->origin == b->origin && a->flips == b->flips)) {
      return true;
    }
    if (right.is_constant() && op == Op::kSignedShiftRight) return true;
    const bool non_negative = (a->possible() | b->origin) >> (in.width - 1) == 0;
    const bool divides = op == Op::kDiv || op == Op::kRem ||
                         (non_negative && (op == Op::kSignedDiv || op == Op::kSignedRem));
    if (divides && right.is_constant() && std::has_single_bit(b->origin)) return true;
    const auto function = [&](uint64_t x, uint64_t y) -> uint64_t { return compute(in, x, y); };
    work += 4 * (a->flips.size() + b->flips.size());
    // `x < 0x8000` and `0x7fff < x` do not depend on the low bits of x.
    if (op == Op::kLess || op == Op::kSignedLess) {
      const auto from_bit = [&](unsigned bit) {
        return ~uint64_t(ones(std::min(bit, in.width - 1U)));
      };
      if (right.is_constant()) {
        return is_affine_by_exhaustion(*a, *b, from_bit(std::countr_zero(b->origin)), function);
      }
      if (left.is_constant()) {
        return is_affine_by_exhaustion(*b, *a, from_bit(std::countr_one(a->origin)),
                                       [&](uint64_t x, uint64_t y) { return function(y, x); });
      }
    }
    return is_affine_by_exhaustion(*a, *b, ~uint64_t{0}, function);
  }

  // The entries at `first` plus each subset of `varying`, or none if they are not affine in it.
  Words read_affine_table(uint64_t first, uint64_t varying, const Reader& read) {
    const unsigned shift = std::countr_zero(varying);
    Words table((varying >> shift) + 1);
    uint64_t offset = 0;
    do {
      const Value entry = read(first + offset);
      if (!entry.is_constant()) return {};
      const uint64_t index = offset >> shift;
      const uint64_t lowest = index & -index;
      table[index] = entry.number;
      if (index != lowest && entry.number != (table[lowest] ^ table[index ^ lowest] ^ table[0])) {
        lost = "a table that it reads is not linear";
        return {};
      }
      offset = (offset - varying) & varying;
    } while (offset != 0);
    return table;
  }

  // The reference's register after `length` bytes.
  const Affine& register_after(size_t length) {
    const Crc& crc = reference_.crc;
    while (registers_.size() <= length) {
      Affine next = registers_.back();
      next.origin = crc.advance(next.origin, 0);
      for (uint64_t& flip : next.flips) flip = crc.advance(flip, 0);
      for (unsigned bit = 0; bit < 8; ++bit) next.flips.push_back(crc.advance(0, 1 << bit));
      registers_.push_back(std::move(next));
    }
    return registers_[length];
  }

  // Whether every row of values that `inner` takes is one that `outer` takes.
  bool lies_within(const std::vector<const Affine*>& inner,
                   const std::vector<const Affine*>& outer) {
    Span span;
    Words row(outer.size());
    const auto column = [&](const std::vector<const Affine*>& cells, size_t bit) -> Words& {
      for (size_t i = 0; i < row.size(); ++i) row[i] = cells[i]->flip(bit);
      work += row.size() * span.rank() / 4;
      return row;
    };
    // No cell depends on more bits than the reference's register, which is the first.
    for (size_t bit = 0; bit < outer[0]->flips.size(); ++bit) span.add(column(outer, bit));
    for (size_t bit = 0; bit < inner[0]->flips.size(); ++bit) {
      if (!span.reduce(column(inner, bit))) return false;
    }
    for (size_t i = 0; i < row.size(); ++i) row[i] = inner[i]->origin ^ outer[i]->origin;
    return span.reduce(row);
  }

  CrcFunction reference_;
  size_t seed_bits_;
  size_t cut_ = 0;
  std::deque<Affine> registers_;
  std::map<std::tuple<uint64_t, uint64_t, unsigned>, Words> tables_;
};

}  // namespace

std::unique_ptr<Algebra> crc_algebra(const CrcFunction& reference) {
  return std::make_unique<CrcAlgebra>(reference);
}

}  // namespace offramp::proof
