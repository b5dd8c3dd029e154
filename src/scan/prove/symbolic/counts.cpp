#include "scan/prove/symbolic/counts.h"

#include <algorithm>
#include <numeric>

namespace offramp::proof {
namespace {

// A count as a whole number, free of any width.
struct Line {
  SignedWord number = 0;
  std::array<SignedWord, 3> slopes{};
};

struct Interval {
  SignedWord low = 0;
  SignedWord high = 0;
};

Line line_of(const Value& value) {
  return {value.number, {value.slopes[kDone], value.slopes[kLeft], value.slopes[kBase]}};
}

Interval range_of(const Line& line, Extent extent) {
  const auto [least, most] = std::minmax({SignedWord{0}, line.slopes[kDone], line.slopes[kLeft]});
  constexpr uint64_t kLowestAddress = 4096;
  const SignedWord near = line.slopes[kBase] * (kLowestAddress / extent.alignment);
  const SignedWord far = line.slopes[kBase] * (kLongestData / extent.alignment);
  return {line.number + least * extent.periods + std::min(near, far),
          line.number + most * extent.periods + std::max(near, far)};
}

// The number that a count's bits stand for, provided that it nowhere overflows.
Line unwrapped(const Value& value, bool is_signed, Extent extent) {
  Line line = line_of(value);
  const Interval range = range_of(line, extent);
  const SignedWord shift = is_signed ? SignedWord{1} << (value.width - 1) : 0;
  const SignedWord turns = (range.low + shift) >> value.width;
  if (turns != (range.high + shift) >> value.width) {
    throw Obstacle{Obstacle::kLength, "a counter overflows on long data"};
  }
  line.number -= turns * (SignedWord{1} << value.width);
  return line;
}

Value combine(const Value& a, uint64_t times_a, const Value& b, uint64_t times_b) {
  Slopes slopes;
  for (size_t i = 0; i < slopes.size(); ++i)
    slopes[i] = a.slopes[i] * times_a + b.slopes[i] * times_b;
  return count(a.width, a.number * times_a + b.number * times_b, slopes);
}

// A test whose outcome changes within the first few hundred bytes may choose between a short and a
// long way. One that changes later singles out some lengths.
[[noreturn]] void throw_undecided(SignedWord distance) {
  constexpr SignedWord kNear = 2048;
  const bool near = distance > -kNear && distance < kNear;
  throw Obstacle{near ? Obstacle::kMargin : Obstacle::kFinal,
                 "it treats some lengths or addresses specially"};
}

bool is_equal(const Value& a, const Value& b, Extent extent) {
  const Value difference = combine(a, 1, b, -1);
  if (difference.is_constant()) return difference.number == 0;
  const auto [done, left, base] = difference.slopes;
  if (std::countr_zero(difference.number) < std::countr_zero<uint64_t>(done | left | base)) {
    return false;
  }
  const Interval range = range_of(line_of(difference), extent);
  if ((range.low - 1) >> a.width == range.high >> a.width) return false;
  throw_undecided(as_signed(difference.number, a.width));
}

bool is_less(const Value& a, const Value& b, bool is_signed, Extent extent) {
  Line difference = unwrapped(a, is_signed, extent);
  const Line right = unwrapped(b, is_signed, extent);
  difference.number -= right.number;
  for (size_t i = 0; i < right.slopes.size(); ++i) difference.slopes[i] -= right.slopes[i];
  const Interval range = range_of(difference, extent);
  if (range.high < 0 || range.low >= 0) return range.high < 0;
  throw_undecided(difference.number);
}

void require_multiples(const Value& value, uint64_t divisor) {
  for (const Unknown unknown : {kBase, kLeft, kDone}) {
    const uint64_t slope =
        value.slopes[unknown] < 0 ? -uint64_t(value.slopes[unknown]) : value.slopes[unknown];
    if (slope % divisor == 0) continue;
    throw Obstacle{unknown == kBase ? Obstacle::kAlignment : Obstacle::kPeriod,
                   "its loops do not repeat within 64 bytes", divisor / std::gcd(slope, divisor)};
  }
}

Value divide(const Value& value, uint64_t divisor, bool is_signed, bool remainder, Extent extent) {
  const Line line = unwrapped(value, is_signed, extent);
  const Interval range = range_of(line, extent);
  if (range.low < 0 || divisor == 0) return {};
  if (range.low / divisor == range.high / divisor) {
    const uint64_t quotient = range.low / divisor;
    return remainder ? combine(value, 1, constant(value.width, quotient), -divisor)
                     : constant(value.width, quotient);
  }
  require_multiples(value, divisor);
  // The origin lies outside the extent, so its number may be negative.
  const SignedWord rest = (line.number % divisor + divisor) % divisor;
  if (remainder) return constant(value.width, rest);
  Slopes slopes;
  for (size_t i = 0; i < slopes.size(); ++i) slopes[i] = line.slopes[i] / SignedWord{divisor};
  return count(value.width, (line.number - rest) / divisor, slopes);
}

// AND, OR or XOR with a constant. The bits that the slopes reach must all be treated alike.
Value apply_mask(Op op, Value value, uint64_t mask, Extent extent) {
  const uint64_t all = ones(value.width);
  const bool upper_ones = mask >> (value.width - 1) != 0;
  unsigned mixed = std::bit_width(upper_ones ? mask ^ all : mask);

  constexpr unsigned kWidestRemainder = 15;
  if (op == Op::kAnd && !upper_ones && mixed > kWidestRemainder) {
    // A mask such as 0x7ffffff8 narrows the type, and then rounds down.
    const Line narrow = unwrapped(count(mixed, value.number, value.slopes), false, extent);
    const Value narrowed = count(value.width, narrow.number, count(mixed, 0, value.slopes).slopes);
    return apply_mask(op, narrowed, (mask | ~ones(mixed)) & all, extent);
  }
  require_multiples(value, uint64_t{1} << mixed);
  const uint64_t number = compute_as<uint64_t>(op, value.width, value.number, mask);
  const bool erased = op == Op::kAnd ? !upper_ones : op == Op::kOr && upper_ones;
  if (erased) return constant(value.width, number);
  if (op == Op::kXor && upper_ones) value = combine(value, -1, value, 0);
  return count(value.width, number, value.slopes);
}

}  // namespace

Value count(unsigned width, uint64_t number, Slopes slopes) {
  for (int64_t& slope : slopes) slope = as_signed(slope, width);
  return {width, static_cast<uint64_t>(number & ones(width)), slopes};
}

Value one_more(const Value& value, Unknown unknown) {
  if (!value.is_count()) return value;
  return count(value.width, value.number + value.slopes[unknown], value.slopes);
}

Value apply_to_counts(const Instruction& instruction, const Value& a, const Value& b,
                      Extent extent) {
  const Op op = instruction.op;
  // Steeper counts could overflow the arithmetic here.
  constexpr int64_t kSteepest = int64_t{1} << 40;
  const auto steep = [](int64_t slope) { return slope > kSteepest || slope < -kSteepest; };
  if (std::ranges::any_of(a.slopes, steep) || std::ranges::any_of(b.slopes, steep)) return {};

  switch (op) {
    case Op::kAdd:
    case Op::kSub:
      return combine(a, 1, b, op == Op::kAdd ? 1 : -1);
    case Op::kEqual:
      return constant(1, is_equal(a, b, extent));
    case Op::kLess:
    case Op::kSignedLess:
      return constant(1, is_less(a, b, op == Op::kSignedLess, extent));
    case Op::kResize:
    case Op::kSignExtend: {
      if (instruction.result_width == 1) require_multiples(a, 2);
      if (instruction.result_width <= a.width) {
        return count(instruction.result_width, a.number, a.slopes);
      }
      const Line line = unwrapped(a, op == Op::kSignExtend, extent);
      return count(instruction.result_width, line.number, a.slopes);
    }
    default:
      break;
  }
  const bool commutes = op == Op::kMul || op == Op::kAnd || op == Op::kOr || op == Op::kXor;
  if (commutes && a.is_constant()) return apply_to_counts(instruction, b, a, extent);
  if (!b.is_constant()) return {};
  switch (op) {
    case Op::kMul:
      return combine(a, b.number, a, 0);
    case Op::kShiftLeft:
      return combine(a, uint64_t{1} << b.number, a, 0);
    case Op::kShiftRight:
    case Op::kSignedShiftRight:
      return divide(a, uint64_t{1} << b.number, op == Op::kSignedShiftRight, false, extent);
    case Op::kDiv:
    case Op::kRem:
      return divide(a, b.number, false, op == Op::kRem, extent);
    case Op::kSignedDiv:
    case Op::kSignedRem:
      if (as_signed(b.number, b.width) < 0) return {};
      return divide(a, b.number, true, op == Op::kSignedRem, extent);
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
      return apply_mask(op, a, b.number, extent);
    default:
      return {};
  }
}

}  // namespace offramp::proof
