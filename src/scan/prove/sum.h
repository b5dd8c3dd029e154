// Functions that fold bytes into one number: CRCs, checksums and hashes.

#pragma once

#include <functional>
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

// Tries the ways to call a function, likeliest first, until `accept` returns true.
void for_each_sum(Runner& runner, const Function& function,
                  const std::function<bool(const Sum&)>& accept);

// A running sum between the functions of its file that start and finish it, in each way that works.
std::vector<Sum> with_start_and_finish(const Sum& sum);

}  // namespace offramp::proof
