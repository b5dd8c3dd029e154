// Seeded models of every form, and rows that land on their edges.

#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "model/model.h"
#include "support/columns.h"

namespace offramp {

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  size_t below(size_t count) { return engine_() % count; }
  size_t between(size_t low, size_t high) { return low + below(high - low + 1); }
  bool one_in(size_t count) { return below(count) == 0; }
  uint64_t bits(int count) { return engine_() >> (64 - count); }
  double normal() { return std::normal_distribution<double>()(engine_); }

  template <typename Items>
  const auto& pick(const Items& items) {
    return items[below(std::size(items))];
  }

 private:
  std::mt19937_64 engine_;
};

// These two take header fields of several widths.
Model random_forest(Dice& dice);
Model random_polynomial(Dice& dice);

// Networks, neighbours, kernel machines, and forests behind layers or with linear leaves.
Model random_host_model(Dice& dice);

FieldBatch random_fields(Dice& dice, const Model& model, size_t rows);

// Fractions and negative numbers too; for a plain forest, also missing and extreme values.
RealBatch random_reals(Dice& dice, const Model& model, size_t rows);

// The same rows in another type, with each value times `scale`.
template <typename To, typename From>
Columns<To> converted(const Columns<From>& batch, double scale = 1) {
  Columns<To> other(batch.width(), batch.rows());
  other.set_rows(batch.rows());
  for (size_t i = 0; i < batch.width(); ++i) {
    for (size_t row = 0; row < batch.rows(); ++row)
      other.column(i)[row] = scale * batch.column(i)[row];
  }
  return other;
}

// Runs a check with each seed below `usual` times OFFRAMP_TEST_SCALE, until one fails.
void for_each_seed(size_t usual, const std::function<void(Dice&)>& check);

// Runs a check with each instruction set that this CPU has.
void for_each_simd(const std::function<void()>& check);

}  // namespace offramp
