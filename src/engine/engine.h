// Fast inference on the host.
//
// A forest answers as its tables do: a lone tree by `leaf_classes`, more trees by the integer sums
// of model/fixed_point.h. All other forms follow model/evaluate.h, step for step in double.

#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "model/model.h"
#include "support/columns.h"

namespace offramp {

// Any number of threads may share one engine. Making it costs nothing: what a kind of call needs is
// prepared by the first such call.
class Engine {
 public:
  explicit Engine(Model model);
  Engine(Engine&&) noexcept;
  ~Engine();

  const Model& model() const;

  // A batch has a column for each of the model's features, and `classes` a place for each row.
  void classify(const FieldBatch& batch, std::span<uint32_t> classes) const;
  void classify(const FloatBatch& batch, std::span<uint32_t> classes) const;
  void classify(const RealBatch& batch, std::span<uint32_t> classes) const;

  // The same, shared among all cores.
  void classify_in_parallel(const FieldBatch& batch, std::span<uint32_t> classes) const;
  void classify_in_parallel(const RealBatch& batch, std::span<uint32_t> classes) const;

  uint32_t classify(std::span<const double> row) const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace offramp
