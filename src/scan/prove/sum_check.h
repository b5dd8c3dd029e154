// Compares a sum with a reference on many inputs, and then tries to prove the two equal.

#pragma once

#include <functional>

#include "scan/prove/sum.h"

namespace offramp::proof {

struct SumReference {
  std::string name;
  std::function<uint64_t(const Bytes& data, uint64_t seed)> compute;
  // Brings the function's result to the form that `compute` gives.
  std::function<uint64_t(uint64_t result)> normalise;
  // Brings any number to a running value that the function must take.
  std::function<uint64_t(uint64_t number)> seed;
  bool for_text = false;
  uint64_t longest = ~uint64_t{0};
  Algebra* algebra = nullptr;  // Null if there is no way to prove it.
};

// Whether the two agree on most of a few short inputs, as even a damaged function does.
bool resembles(const Sum& sum, const SumReference& reference);

// Fills in all of a verdict but its class and parameters. It is a near miss if an input differs.
Verdict check(const Sum& sum, const SumReference& reference, Computation computation);

}  // namespace offramp::proof
