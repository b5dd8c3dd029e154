#include "scan/prove/symbolic/checksum_algebra.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "scan/prove/symbolic/ranges.h"

namespace offramp::proof {
namespace {

constexpr uint64_t kCostOfOperation = 1000;
constexpr uint64_t kCostOfTerm = 600;

// Its form always lies within the value's width.
struct Sum : Datum {
  Form form;
};

Form form_of(const Value& value) {
  return value.is_data() ? static_cast<const Sum&>(*value.datum).form : Form{value.number};
}

Value value_of(Form form, unsigned width) {
  if (form.terms.empty()) return constant(width, form.constant);
  auto sum = std::make_shared<Sum>();
  sum->form = std::move(form);
  return {.width = width, .datum = std::move(sum)};
}

// A cell of a loop that holds the sum so far.
struct Accumulator {
  Form atom;
  unsigned scale = 1;      // 256 if its bytes are swapped.
  SignedWord highest = 0;  // At the first cut.
  SignedWord growth = 0;   // In each period; 0 if the loop folds it.
};

class ChecksumAlgebra : public Algebra {
 public:
  explicit ChecksumAlgebra(const ChecksumFunction& reference) : reference_(reference) {}

  Value input(size_t position, size_t size) override {
    Form word;
    for (size_t i = 0; i < size; ++i) word = add(word, byte(position + i), SignedWord{1} << 8 * i);
    return value_of(std::move(word), 8 * size);
  }

  Value seed(unsigned width) override {
    if (!seed_) seed_ = ranges_.lasting_atom(std::min<Word>(ones(width), kHighestChecksumSeed));
    return value_of(*seed_, width);
  }

  Value apply(const Instruction& in, const Value& left, const Value& right) override {
    work += kCostOfOperation + kCostOfTerm * form_of(left).terms.size();
    const bool commutes = in.op == Op::kMul || (in.op >= Op::kAnd && in.op <= Op::kXor);
    if (commutes && left.is_constant()) return apply(in, right, left);
    std::optional<Form> result;
    if (right.is_constant()) result = apply_constant(in, form_of(left), right.number);
    if (!result) result = apply_to_forms(in, form_of(left), form_of(right));
    if (!result) return {};
    return value_of(ranges_.split(*result, in.result_width).remainder, in.result_width);
  }

  Value select(const Value& condition, const Value& yes, const Value& no) override {
    return ranges_.sign(form_of(condition), true) != 0 ? yes : no;
  }

  Value look_up(const Value&, unsigned, const Reader&) override { return {}; }

  bool is_right(const Value& result, size_t length) override {
    if (result.slopes != Slopes{}) return false;
    Form sum = form_of(result);
    if (reference_.form == ChecksumFunction::kComplemented) {
      sum = add({0xffff}, ranges_.split(sum, 16).remainder, -1);
    }
    const bool fits =
        reference_.form == ChecksumFunction::kPartial || ranges_.range(sum).high <= 0xffff;
    return fits && is_sum(sum, length, 1);
  }

  size_t warm_up() const override { return 2; }

  void generalise(std::span<const Change> cells, Cut cut) override {
    if (cut.period % 2 != 0) throw Obstacle{Obstacle::kPeriod, "its period is odd", 2};
    cut_ = cut;
    accumulators_.clear();
    for (const Change cell : cells) {
      const Form before = form_of(*cell.before);
      const unsigned width = std::exchange(*cell.before, {}).width;
      for (const unsigned scale : {1, 256}) {
        if (!is_congruent(before, cut.position, scale)) continue;
        Accumulator sum = {ranges_.lasting_atom(0), scale, ranges_.range(before).high};
        const Form step = add(form_of(*cell.after), before, -1);
        const Range growth = ranges_.range(step);
        if (!ranges_.has_choices() && growth.low >= 0) sum.growth = growth.high;
        if (sum.growth == 0 || ceiling(sum) > SignedWord(ones(width))) widen(sum, sum.highest);
        ranges_.set_highest(sum.atom, std::min<SignedWord>(ceiling(sum), ones(width)));
        *cell.before = value_of(sum.atom, width);
        accumulators_.push_back(std::move(sum));
        break;
      }
    }
  }

  bool holds(std::span<const Change> cells, size_t position) override {
    bool kept = true;
    for (const auto [before, after] : cells) {
      Accumulator& sum = *std::ranges::find(accumulators_, form_of(*before), &Accumulator::atom);
      const Form now = form_of(*after);
      if (after->width != before->width || after->slopes != Slopes{} ||
          !is_sum(now, position, sum.scale)) {
        *before = {};
        kept = false;
        continue;
      }
      const SignedWord highest = ranges_.range(now).high;
      const bool grows = position != cut_.position && sum.growth != 0;
      if (grows ? ranges_.range(add(now, sum.atom, -1)).high <= sum.growth
                : highest <= sum.highest) {
        continue;
      }
      widen(sum, highest);
      ranges_.set_highest(sum.atom, std::min<SignedWord>(sum.highest, ones(before->width)));
      kept = false;
    }
    return kept;
  }

  bool next_case() override { return ranges_.next_case(); }
  void restart() override { ranges_.restart(); }

 private:
  const Form& byte(size_t position) {
    while (bytes_.size() <= position) bytes_.push_back(ranges_.lasting_atom(255));
    return bytes_[position];
  }

  SignedWord ceiling(const Accumulator& sum) const {
    return sum.highest + sum.growth * ((kLongestChecksummed - cut_.length) / cut_.period);
  }

  // Gives up on steady growth, for the next bound that a folded sum commonly has.
  static void widen(Accumulator& sum, SignedWord highest) {
    sum.growth = 0;
    for (const Word bound :
         {ones(64), ones(33), ones(32), Word{0x20000}, Word{0x1fffe}, ones(16)}) {
      if (highest <= SignedWord(bound)) sum.highest = bound;
    }
  }

  // The reference's sum of the running value and the bytes from `first` to `end`.
  Form words(size_t end, size_t first = 0) {
    Form sum = seed_ && first == 0 ? add({}, *seed_, reference_.seed_weight) : Form{};
    for (size_t i = first; i < end; ++i) sum = add(sum, byte(i), reference_.weight(i));
    return sum;
  }

  // After a cut, the bytes before it are never read again. They stand for all the periods done.
  bool is_congruent(const Form& form, size_t length, unsigned scale) {
    Form difference = ranges_.expanded(add(form, words(length), -SignedWord{scale}));
    for (const Accumulator& sum : accumulators_) {
      const auto term = difference.terms.extract(sum.atom.terms.begin()->first);
      if (term) difference = add(difference, words(cut_.position), term.mapped() * sum.scale);
    }
    const auto vanishes = [](SignedWord number) {
      return number % SignedWord{kChecksumModulus} == 0;
    };
    return vanishes(difference.constant) &&
           std::ranges::all_of(std::views::values(difference.terms), vanishes);
  }

  bool is_sum(const Form& form, size_t length, unsigned scale) {
    const auto with_earlier_bytes_in = [&](const Accumulator& sum) {
      return length >= cut_.position &&
             ranges_.is_zero_only_with(form, add(words(length, cut_.position), sum.atom).terms);
    };
    return is_congruent(form, length, scale) &&
           (ranges_.is_zero_only_with(form, words(length).terms) ||
            std::ranges::any_of(accumulators_, with_earlier_bytes_in));
  }

  Form sum_of(const Form& a, const Form& b, SignedWord factor) {
    const Range x = ranges_.range(a);
    const Range y = ranges_.range(b);
    const auto [low, high] =
        std::minmax({add({}, {y.low}, factor).constant, add({}, {y.high}, factor).constant});
    return ranges_.within(add(a, b, factor), {x.low + low, x.high + high});
  }

  Form as_signed(const Form& form, unsigned width) {
    const bool negative = ranges_.sign(add(form, {1}, -(SignedWord{1} << (width - 1))), false) > 0;
    return negative ? add(form, {1}, -(SignedWord{1} << width)) : form;
  }

  // Whether `low` fits in the bits below those that `high` can have.
  bool are_disjoint(const Form& high, const Form& low) const {
    auto bits = static_cast<uint64_t>(high.constant);
    for (const SignedWord multiple : std::views::values(high.terms)) bits |= multiple;
    return ranges_.range(low).high < SignedWord{1} << std::countr_zero(bits);
  }

  std::optional<Form> apply_to_forms(const Instruction& in, const Form& a, const Form& b) {
    switch (in.op) {
      case Op::kAdd:
      case Op::kSub:
        return sum_of(a, b, in.op == Op::kAdd ? 1 : -1);
      case Op::kOr:
      case Op::kXor:
        if (!are_disjoint(a, b) && !are_disjoint(b, a)) return std::nullopt;
        return sum_of(a, b, 1);
      case Op::kEqual:
        return Form{ranges_.sign(sum_of(a, b, -1), true) == 0};
      case Op::kLess:
        return Form{ranges_.sign(sum_of(a, b, -1), false) < 0};
      case Op::kSignedLess: {
        const Form left = as_signed(a, in.width);
        return Form{ranges_.sign(sum_of(left, as_signed(b, in.width), -1), false) < 0};
      }
      case Op::kResize:
        return a;
      case Op::kSignExtend:
        return as_signed(a, in.width);
      case Op::kSwapBytes: {
        // Swapping before complementing keeps the parts zero where the sum is.
        if (!a.terms.empty() && a.terms.begin()->second < 0) {
          const Form all = {SignedWord(ones(in.width))};
          return sum_of(all, *apply_to_forms(in, sum_of(all, a, -1), b), -1);
        }
        Form swapped;
        Form rest = a;
        for (unsigned bit = 8; bit <= in.width; bit += 8) {
          Split parts = ranges_.split(rest, 8);
          swapped = sum_of(parts.remainder, swapped, 256);
          rest = std::move(parts.quotient);
        }
        return swapped;
      }
      default:
        return std::nullopt;
    }
  }

  std::optional<Form> apply_constant(const Instruction& in, const Form& a, uint64_t number) {
    const unsigned low = number == 0 ? 0 : std::countr_zero(number);
    const unsigned high = std::bit_width(number);
    const bool is_run = number == (ones(high) ^ ones(low));
    switch (in.op) {
      case Op::kMul:
        return sum_of({}, a, number);
      case Op::kShiftLeft:
        return sum_of({}, ranges_.split(a, in.width - number).remainder, SignedWord{1} << number);
      case Op::kShiftRight:
        return ranges_.split(a, number).quotient;
      case Op::kSignedShiftRight:
        return ranges_.split(as_signed(a, in.width), number).quotient;
      case Op::kAnd:
        if (!is_run) return std::nullopt;
        return sum_of({}, ranges_.split(ranges_.split(a, high).remainder, low).quotient,
                      SignedWord{1} << low);
      case Op::kXor: {
        if (!is_run || low != 0) return std::nullopt;
        const Split parts = ranges_.split(a, high);
        return sum_of(add({number}, parts.remainder, -1), parts.quotient, SignedWord{1} << high);
      }
      default:
        return std::nullopt;
    }
  }

  ChecksumFunction reference_;
  Ranges ranges_;
  std::vector<Form> bytes_;
  std::optional<Form> seed_;
  Cut cut_;
  std::vector<Accumulator> accumulators_;
};

}  // namespace

std::unique_ptr<Algebra> checksum_algebra(const ChecksumFunction& reference) {
  return std::make_unique<ChecksumAlgebra>(reference);
}

}  // namespace offramp::proof
