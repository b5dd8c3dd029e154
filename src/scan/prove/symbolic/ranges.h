// Whole numbers as sums of multiples of atoms, and what is known of their ranges in one case.
//
// An atom is a byte of the data, a running sum, or the quotient or remainder of a division by a
// power of two. Where a quotient has only a few values, as a carry does, the run is instead
// repeated for each of them.

#pragma once

#include <map>
#include <vector>

#include "scan/prove/machine/code.h"

namespace offramp::proof {

using Terms = std::map<size_t, SignedWord>;  // The multiple of each atom.

struct Form {
  SignedWord constant = 0;
  Terms terms;

  auto operator<=>(const Form&) const = default;
};

// `a + factor * b`. Throws an Obstacle if a number overflows.
Form add(Form a, const Form& b, SignedWord factor = 1);

struct Range {
  SignedWord low = 0;
  SignedWord high = 0;
};

struct Split {
  Form quotient;
  Form remainder;
};

class Ranges {
 public:
  // An atom that keeps its meaning in every case. It is 0 where all the data is.
  Form lasting_atom(SignedWord highest);
  void set_highest(const Form& atom, SignedWord highest);

  Range range(const Form& form) const;
  // Notes that a form lies in a range in this case, and returns it.
  Form within(Form form, Range range);

  // Divides by `2^bits`, rounding down.
  Split split(const Form& form, unsigned bits);
  // -1, 0 or 1 as the form is in this case. Without `zero_apart`, 0 is given as 1.
  int sign(const Form& form, bool zero_apart);

  // The form with remainders written out as differences, and fixed atoms as their values.
  Form expanded(Form form) const;
  // Whether the form is 0 exactly where all of `atoms` are.
  bool is_zero_only_with(const Form& form, const Terms& atoms) const;

  bool has_choices() const { return !choices_.empty(); }
  // Moves to the next case. False if there is none, and then it is at the first again.
  bool next_case();
  void restart();

 private:
  struct Atom {
    Range range;
    SignedWord at_zero = 0;
  };
  struct Division {
    Form dividend;
    unsigned bits = 0;
    size_t quotient = 0;  // The remainder is the atom after it.
  };
  struct Choice {
    unsigned taken = 0;
    unsigned count = 0;
  };

  unsigned choose(unsigned count);
  void begin_case();
  SignedWord at_zero(const Form& form) const;
  Range noted_range(const Form& form, Range range) const;
  Range atom_range(size_t atom) const;
  Split divide(const Form& form, unsigned bits, Range quotient);

  std::vector<Atom> atoms_;
  std::vector<Choice> choices_;

  // Of the case at hand.
  size_t choices_made_ = 0;
  std::map<Terms, Range> noted_;
  std::vector<Division> divisions_;
  bool allows_zero_ = true;  // The data of all zeros may be in this case.
};

}  // namespace offramp::proof
