// Functions that fold bytes into one number: CRCs, checksums and hashes.

#pragma once

#include <optional>

#include "scan/prove/verdict.h"

namespace offramp::proof {

// A way to call a function in which it reads all its data, and gives a number that depends on it.
struct Sum {
  Runner* runner = nullptr;
  Protocol protocol;
  Lengths lengths;
  bool is_text = false;     // A zero byte ends the data.
  bool has_gaps = false;    // Some values of its length are not a whole number of units.
  bool is_generic = false;  // An argument chooses among sums, and has been given one of its values.
  unsigned seed_width = 0;  // 0 if it takes no running value.
  unsigned result_width = 0;

  Inputs inputs(Bytes data, uint64_t seed) const;
  std::optional<uint64_t> operator()(Bytes data, uint64_t seed = 0) const;

  // Random data that it takes: `units` of them, unless its length is fixed.
  Bytes sample(size_t units, uint64_t salt) const;
  bool takes(const Bytes& data) const;
  bool takes_a_value() const;  // Its data is an integer argument.
  uint64_t longest() const;
};

// The argument of a step that has the data, in whatever form.
std::optional<size_t> data_position(const Step& step);
bool is_by_value(const Step& step);

// Finds how a function knows where its data ends. False if it does not read all of it.
bool measure_lengths(Sum& sum);
// Finds the result, and whether it is a running value in the context. False if there is none.
bool locate_result(Sum& sum, bool may_be_running);

}  // namespace offramp::proof
