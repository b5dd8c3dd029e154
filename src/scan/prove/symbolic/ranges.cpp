#include "scan/prove/symbolic/ranges.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "scan/prove/symbolic/value.h"

namespace offramp::proof {
namespace {

// `sum + a * b`
SignedWord multiply_add(SignedWord sum, SignedWord a, SignedWord b) {
  constexpr SignedWord kLargest = SignedWord{1} << 120;
  SignedWord product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product > kLargest || product < -kLargest ||
      sum > kLargest || sum < -kLargest) {
    throw Obstacle{Obstacle::kFinal, "its numbers are too large to follow"};
  }
  return sum + product;
}

Range intersect(Range a, Range b) { return {std::max(a.low, b.low), std::min(a.high, b.high)}; }

// A form and its negation share a note, which is kept under the one with a positive first term.
bool is_negative(const Form& form) { return form.terms.begin()->second < 0; }
Range negated(Range range) { return {-range.high, -range.low}; }

Form atom_form(size_t atom) { return {0, {{atom, 1}}}; }

}  // namespace

Form add(Form a, const Form& b, SignedWord factor) {
  a.constant = multiply_add(a.constant, b.constant, factor);
  for (const auto& [atom, multiple] : b.terms) {
    SignedWord& total = a.terms[atom];
    total = multiply_add(total, multiple, factor);
    if (total == 0) a.terms.erase(atom);
  }
  return a;
}

Form Ranges::lasting_atom(SignedWord highest) {
  atoms_.push_back({{0, highest}});
  return atom_form(atoms_.size() - 1);
}

void Ranges::set_highest(const Form& atom, SignedWord highest) {
  atoms_[atom.terms.begin()->first].range.high = highest;
}

Range Ranges::noted_range(const Form& form, Range range) const {
  if (form.terms.empty()) return range;
  if (is_negative(form)) return negated(noted_range(add({}, form, -1), negated(range)));
  const auto note = noted_.find(form.terms);
  if (note == noted_.end()) return range;
  return intersect(range, {note->second.low + form.constant, note->second.high + form.constant});
}

Range Ranges::atom_range(size_t atom) const {
  return noted_range(atom_form(atom), atoms_[atom].range);
}

Range Ranges::range(const Form& form) const {
  Range total = {form.constant, form.constant};
  for (const auto& [atom, multiple] : form.terms) {
    const Range part = atom_range(atom);
    total.low = multiply_add(total.low, multiple, multiple > 0 ? part.low : part.high);
    total.high = multiply_add(total.high, multiple, multiple > 0 ? part.high : part.low);
  }
  return noted_range(form, total);
}

SignedWord Ranges::at_zero(const Form& form) const {
  SignedWord value = form.constant;
  for (const auto& [atom, multiple] : form.terms) {
    value = multiply_add(value, multiple, atoms_[atom].at_zero);
  }
  return value;
}

Form Ranges::within(Form form, Range range) {
  if (form.terms.empty()) return form;
  if (is_negative(form)) {
    within(add({}, form, -1), negated(range));
    return form;
  }
  if (at_zero(form) < range.low || at_zero(form) > range.high) allows_zero_ = false;
  range = noted_range(form, range);
  noted_[form.terms] = {range.low - form.constant, range.high - form.constant};
  // A sum that is at its least has every term at its least.
  const auto adds = [&](const auto& term) {
    return term.second > 0 && atom_range(term.first).low == 0;
  };
  if (form.terms.size() > 1 && range.high == form.constant &&
      std::ranges::all_of(form.terms, adds)) {
    for (const size_t atom : std::views::keys(form.terms)) within(atom_form(atom), {0, 0});
  }
  for (const Division& division : divisions_) {
    if (form != atom_form(division.quotient)) continue;
    const SignedWord divisor = SignedWord{1} << division.bits;
    within(division.dividend,
           {multiply_add(0, range.low, divisor), multiply_add(divisor - 1, range.high, divisor)});
  }
  return form;
}

Split Ranges::divide(const Form& form, unsigned bits, Range quotient) {
  const SignedWord mask = ones(bits);
  divisions_.push_back({form, bits, atoms_.size()});
  atoms_.push_back({quotient, at_zero(form) >> bits});
  atoms_.push_back({{0, mask}, at_zero(form) & mask});
  return {atom_form(atoms_.size() - 2), atom_form(atoms_.size() - 1)};
}

Split Ranges::split(const Form& form, unsigned bits) {
  if (bits == 0) return {form, {}};
  // A quotient and a remainder that are taken apart must be of one division, to add up again.
  for (const Division& known : divisions_) {
    if (known.bits != bits || known.dividend != form) continue;
    const Range quotient = atom_range(known.quotient);
    if (quotient.low == quotient.high) break;
    return {atom_form(known.quotient), atom_form(known.quotient + 1)};
  }
  const SignedWord divisor = SignedWord{1} << bits;
  const Range whole = range(form);
  const Range quotient = {whole.low >> bits, whole.high >> bits};
  if (quotient.low < quotient.high) {
    // A word that was put together from bytes comes apart into them again.
    Split parts = {{form.constant >> bits}, {form.constant & (divisor - 1)}};
    for (const auto& [atom, multiple] : form.terms) {
      const bool high = multiple % divisor == 0;
      (high ? parts.quotient : parts.remainder).terms[atom] = high ? multiple / divisor : multiple;
    }
    const Range low = range(parts.remainder);
    if (low.low >= 0 && low.high < divisor)
      return {within(parts.quotient, quotient), parts.remainder};
  }
  constexpr SignedWord kMostCarries = 2;
  if (quotient.high - quotient.low > kMostCarries) return divide(form, bits, quotient);

  const SignedWord carry =
      quotient.low + choose(std::max<SignedWord>(quotient.high - quotient.low, 0) + 1);
  within(form, {carry * divisor, carry * divisor + divisor - 1});
  return {{carry}, add(form, {carry}, -divisor)};
}

int Ranges::sign(const Form& form, bool zero_apart) {
  const Range whole = range(form);
  std::vector<std::pair<int, Range>> cases;
  const SignedWord lowest_positive = zero_apart ? 1 : 0;
  if (whole.low < 0) cases.push_back({-1, {whole.low, -1}});
  if (zero_apart && whole.low <= 0 && whole.high >= 0) cases.push_back({0, {0, 0}});
  if (whole.high >= lowest_positive || cases.empty()) {
    cases.push_back({1, {lowest_positive, whole.high}});
  }
  const auto& [sign, part] = cases[choose(cases.size())];
  within(form, part);
  return sign;
}

Form Ranges::expanded(Form form) const {
  for (const Division& division : std::views::reverse(divisions_)) {
    const auto remainder = form.terms.extract(division.quotient + 1);
    if (!remainder) continue;
    const Form written_out =
        add(division.dividend, atom_form(division.quotient), -(SignedWord{1} << division.bits));
    form = add(std::move(form), written_out, remainder.mapped());
  }
  for (const auto& [atom, multiple] : Terms(form.terms)) {
    const Range fixed = atom_range(atom);
    if (fixed.low == fixed.high) form = add(form, {fixed.low, {{atom, -1}}}, multiple);
  }
  return form;
}

bool Ranges::is_zero_only_with(const Form& form, const Terms& atoms) const {
  if (allows_zero_ && at_zero(form) != 0) return false;
  if (range(form).low > 0) return true;

  // Suppose that it is 0. Then so is each term, if none can be negative, and so is a dividend whose
  // quotient and remainder both are.
  std::set<size_t> zeros;
  const auto is_zero = [&](size_t atom) {
    return zeros.contains(atom) || (atom_range(atom).low == 0 && atom_range(atom).high == 0);
  };
  const auto suppose_zero = [&](const Form& sum) {
    const auto adds = [&](const auto& term) {
      return term.second > 0 && atom_range(term.first).low >= 0;
    };
    if (sum.constant < 0 || !std::ranges::all_of(sum.terms, adds)) return;
    for (const size_t atom : std::views::keys(sum.terms)) zeros.insert(atom);
  };
  suppose_zero(form);
  for (const Division& division : std::views::reverse(divisions_)) {
    if (!is_zero(division.quotient) || !is_zero(division.quotient + 1)) continue;
    if (range(division.dividend).low > 0) return true;
    suppose_zero(division.dividend);
  }
  return std::ranges::all_of(std::views::keys(atoms), is_zero);
}

unsigned Ranges::choose(unsigned count) {
  if (count == 1) return 0;
  constexpr size_t kMostChoices = 24;
  if (choices_made_ == kMostChoices) throw Obstacle{Obstacle::kFinal, "it has too many cases"};
  if (choices_made_ == choices_.size()) choices_.emplace_back();
  Choice& choice = choices_[choices_made_++];
  choice.count = count;
  return std::min(choice.taken, count - 1);
}

bool Ranges::next_case() {
  choices_.resize(choices_made_);
  while (!choices_.empty() && ++choices_.back().taken >= choices_.back().count) choices_.pop_back();
  begin_case();
  return !choices_.empty();
}

void Ranges::restart() {
  choices_.clear();
  begin_case();
}

void Ranges::begin_case() {
  choices_made_ = 0;
  noted_.clear();
  divisions_.clear();
  allows_zero_ = true;
}

}  // namespace offramp::proof
