// Each lane is a row, and goes through the very steps of model/evaluate.cpp, so sums round alike.

#include "engine/dense.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "circuit/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/dense.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace offramp::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Takes a few vectors of rows through a model. Sums of separate vectors overlap in the CPU.
template <typename Tag, size_t kVectors>
class Tile {
 public:
  static constexpr Tag kTag{};
  static constexpr size_t kLanes = hn::MaxLanes(kTag);
  static constexpr size_t kRows = kVectors * kLanes;

  // Makes room for `width` columns of input, which the caller fills.
  double* start(size_t width) {
    double* const input = make_room(width);
    finish_stage(width);
    return input;
  }

  // The output columns, each of kRows values.
  std::span<const double> run(const Model& model, bool linear) {
    for (const Layer& layer : model.layers) apply(layer.weights, layer.bias, layer.activation);
    if (const auto* form = std::get_if<Polynomial>(&model.form)) apply(*form, linear);
    if (const auto* form = std::get_if<KernelMachine>(&model.form)) apply(*form);
    if (const auto* form = std::get_if<Neighbours>(&model.form)) apply(*form, model.labels.size());
    return {values_.data(), width_ * kRows};
  }

 private:
  using Vector = hn::Vec<Tag>;

  static HWY_INLINE Vector all(double x) { return hn::Set(kTag, x); }

  double* make_room(size_t width) {
    if (next_.size() < width * kRows) next_.resize(width * kRows);
    return next_.data();
  }
  void finish_stage(size_t width) {
    std::swap(values_, next_);
    width_ = width;
  }

  // out = start + the sum of term(column's index, column) over the columns.
  template <typename Term>
  HWY_INLINE void sum(double start, double* out, Term term) const {
    Vector totals[kVectors];
#pragma GCC unroll 4
    for (Vector& total : totals) total = all(start);
    const double* column = values_.data();
    for (size_t i = 0; i < width_; ++i, column += kRows) {
#pragma GCC unroll 4
      for (size_t v = 0; v < kVectors; ++v) {
        totals[v] = hn::Add(totals[v], term(i, hn::LoadU(kTag, column + v * kLanes)));
      }
    }
#pragma GCC unroll 4
    for (size_t v = 0; v < kVectors; ++v) hn::StoreU(totals[v], kTag, out + v * kLanes);
  }

  template <typename Function>
  static HWY_INLINE void transform(double* column, Function function) {
    for (size_t i = 0; i < kRows; i += kLanes) {
      hn::StoreU(function(hn::LoadU(kTag, column + i)), kTag, column + i);
    }
  }

  HWY_INLINE void dot(const Matrix& matrix, size_t index, double start, double* out) const {
    const double* const weights = &matrix.values[index * matrix.columns];
    sum(0, out, [&](size_t i, Vector x) HWY_ATTR { return hn::Mul(x, all(weights[i])); });
    transform(out, [&](Vector x) HWY_ATTR { return hn::Add(x, all(start)); });
  }

  // The Minkowski distance, before its root is taken.
  void spread(const Matrix& points, size_t index, double power, double* out) const {
    const double* const point = &points.values[index * points.columns];
    sum(0, out, [&](size_t i, Vector x) HWY_ATTR {
      const Vector gap = hn::Sub(x, all(point[i]));
      if (power == 2) return hn::Mul(gap, gap);
      return power == 1 ? hn::Abs(gap) : raise(hn::Abs(gap), power);
    });
  }

  static HWY_NOINLINE Vector raise(Vector x, double power) {
    if (power == 2) return hn::Mul(x, x);
    if (power == 3) return hn::Mul(hn::Mul(x, x), x);
    double lanes[kLanes];
    hn::StoreU(x, kTag, lanes);
    for (double& lane : lanes) lane = std::pow(lane, power);
    return hn::LoadU(kTag, lanes);
  }

  static HWY_NOINLINE Vector exponential(Vector x) {
    constexpr double kLargestArgument = 706;
    return hn::Exp(kTag, hn::Min(x, all(kLargestArgument)));
  }

  static HWY_NOINLINE void activate(Activation activation, double* column) {
    transform(column, [&](Vector x) HWY_ATTR {
      if (activation == Activation::kRelu) return hn::IfThenZeroElse(hn::Lt(x, all(0)), x);
      if (activation == Activation::kTanh) return hn::Tanh(kTag, x);
      return hn::Div(all(1), hn::Add(all(1), exponential(hn::Neg(x))));
    });
  }

  void apply(const Matrix& weights, const std::vector<double>& bias, Activation activation) {
    double* out = make_room(bias.size());
    for (size_t i = 0; i < bias.size(); ++i, out += kRows) {
      dot(weights, i, bias[i], out);
      if (activation != Activation::kIdentity) activate(activation, out);
    }
    finish_stage(bias.size());
  }

  void apply(const Polynomial& polynomial, bool linear) {
    double* out = make_room(polynomial.bias.size());
    for (size_t score = 0; score < polynomial.bias.size(); ++score, out += kRows) {
      const Term* const terms = polynomial.terms[score].data();
      const auto line = [&](size_t i, Vector x) HWY_ATTR {
        return hn::Mul(hn::Sub(x, all(terms[i].centre)), all(terms[i].linear));
      };
      const auto parabola = [&](size_t i, Vector x) HWY_ATTR {
        const Vector gap = hn::Sub(x, all(terms[i].centre));
        return hn::Mul(gap, hn::Add(all(terms[i].linear), hn::Mul(all(terms[i].square), gap)));
      };
      linear ? sum(polynomial.bias[score], out, line) : sum(polynomial.bias[score], out, parabola);
    }
    finish_stage(polynomial.bias.size());
  }

  void apply(const KernelMachine& machine) {
    double* out = make_room(machine.vectors.rows);
    for (size_t i = 0; i < machine.vectors.rows; ++i, out += kRows) {
      const bool radial = machine.kernel == Kernel::kRbf;
      radial ? spread(machine.vectors, i, 2, out) : dot(machine.vectors, i, 0, out);
      transform(out, [&](Vector x) HWY_ATTR {
        if (radial) return exponential(hn::Mul(all(-machine.gamma), x));
        x = hn::Add(hn::Mul(all(machine.gamma), x), all(machine.offset));
        return machine.kernel == Kernel::kPolynomial ? raise(x, machine.degree) : x;
      });
      if (machine.kernel == Kernel::kSigmoid) activate(Activation::kTanh, out);
    }
    finish_stage(machine.vectors.rows);
    apply(machine.weights, machine.bias, Activation::kIdentity);
  }

  // Puts a point into each lane's sorted list of the k nearest so far.
  static HWY_INLINE void insert(Vector distance, Vector label, size_t k, double* distances,
                                double* labels) {
    if (hn::AllFalse(kTag, hn::Lt(distance, hn::LoadU(kTag, distances + (k - 1) * kRows)))) return;
    const Vector newcomer = distance;
    for (size_t place = 0; place < k * kRows; place += kRows) {
      const Vector old_distance = hn::LoadU(kTag, distances + place);
      const Vector old_label = hn::LoadU(kTag, labels + place);
      const auto moves = hn::Lt(newcomer, old_distance);
      hn::StoreU(hn::IfThenElse(moves, distance, old_distance), kTag, distances + place);
      hn::StoreU(hn::IfThenElse(moves, label, old_label), kTag, labels + place);
      distance = hn::IfThenElse(moves, old_distance, distance);
      label = hn::IfThenElse(moves, old_label, label);
    }
  }

  void apply(const Neighbours& neighbours, size_t classes) {
    const size_t k = std::min(neighbours.k, neighbours.points.rows);
    double* const votes = make_room(classes + 2 * k);
    double* const distances = votes + classes * kRows;
    double* const labels = distances + k * kRows;
    std::fill(votes, distances, 0);
    std::fill(distances, labels, HUGE_VAL);
    // Where every distance overflows, the first points are the nearest.
    for (size_t i = 0; i < k; ++i) std::fill_n(labels + i * kRows, kRows, neighbours.classes[i]);

    for (size_t point = 0; point < neighbours.points.rows; ++point) {
      double distance[kRows];
      spread(neighbours.points, point, neighbours.power, distance);
      for (size_t row = 0; row < kRows; row += kLanes) {
        insert(hn::LoadU(kTag, distance + row), all(neighbours.classes[point]), k, distances + row,
               labels + row);
      }
    }
    for (size_t i = 0; i < k * kRows; ++i) {
      const size_t row = i % kRows;
      double weight = 1;
      if (neighbours.by_distance) {
        weight =
            distances[row] == 0 ? distances[i] == 0 : std::pow(distances[i], -1 / neighbours.power);
      }
      votes[static_cast<size_t>(labels[i]) * kRows + row] += weight;
    }
    finish_stage(classes);
  }

  std::vector<double> values_;
  std::vector<double> next_;
  size_t width_ = 0;
};

using WideTile = Tile<hn::ScalableTag<double>, 4>;

HWY_INLINE auto load_real(const double* values) { return hn::LoadU(WideTile::kTag, values); }

// Vectors convert only signed integers, so the values take a step down and up again.
HWY_INLINE auto load_real(const uint32_t* values) {
  constexpr hn::Rebind<uint32_t, decltype(WideTile::kTag)> kUnsigned;
  constexpr hn::RebindToSigned<decltype(kUnsigned)> kSigned;
  const auto lowered = hn::Xor(hn::LoadU(kUnsigned, values), hn::Set(kUnsigned, 1U << 31));
  return hn::Add(hn::PromoteTo(WideTile::kTag, hn::BitCast(kSigned, lowered)),
                 hn::Set(WideTile::kTag, 0x1p31));
}

template <typename Value>
const RealBatch& outputs_of_block(const Model& model, Block<Value> block) {
  constexpr size_t kRows = WideTile::kRows;
  thread_local WideTile tile;
  const bool linear = is_linear(model);
  RealBatch* outputs = nullptr;
  size_t part = 0;
  for (size_t first = 0; first < block.rows(); first += kRows) {
    double* const input = tile.start(model.features.size());
    for (size_t feature = 0; feature < model.features.size(); ++feature) {
      const Value* const column = block.column(feature) + first;
      block.prefetch_next(part++, kRows);
#pragma GCC unroll 4
      for (size_t row = 0; row < kRows; row += WideTile::kLanes) {
        hn::StoreU(load_real(column + row), WideTile::kTag, input + feature * kRows + row);
      }
    }
    const std::span<const double> values = tile.run(model, linear);
    const size_t width = values.size() / kRows;
    outputs = &scratch<double, struct DenseOutputs>(width, block.rows());
    for (size_t i = 0; i < width; ++i) {
      hwy::CopyBytes<kRows * sizeof(double)>(&values[i * kRows], outputs->column(i) + first);
    }
  }
  return *outputs;
}

const RealBatch& outputs_of_fields(const Model& model, Block<uint32_t> block) {
  return outputs_of_block(model, block);
}

const RealBatch& outputs_of_reals(const Model& model, Block<double> block) {
  return outputs_of_block(model, block);
}

std::span<const double> outputs_of_row(const Model& model, std::span<const double> row) {
  thread_local Tile<hn::CappedTag<double, 1>, 1> tile;
  std::ranges::copy(row, tile.start(row.size()));
  return tile.run(model, false);
}

}  // namespace
}  // namespace offramp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace offramp {

bool is_linear(const Model& model) {
  const auto* polynomial = std::get_if<Polynomial>(&model.form);
  if (polynomial == nullptr) return false;
  for (const std::vector<Term>& terms : polynomial->terms) {
    for (const Term& term : terms) {
      if (term.square != 0) return false;
    }
  }
  return true;
}

const RealBatch& dense_outputs(const Model& model, Block<uint32_t> block) {
  return OFFRAMP_KERNEL(outputs_of_fields)(model, block);
}

const RealBatch& dense_outputs(const Model& model, Block<double> block) {
  return OFFRAMP_KERNEL(outputs_of_reals)(model, block);
}

std::span<const double> dense_outputs(const Model& model, std::span<const double> row) {
  return OFFRAMP_KERNEL(outputs_of_row)(model, row);
}

}  // namespace offramp
#endif
