// Runs a pipeline's entries on many rows at once. It answers as pipeline/interpret.h does, and
// knows nothing of the model that the entries came from.

#pragma once

#include <cstdint>
#include <span>

#include "interpreter/plan.h"
#include "support/columns.h"

namespace offramp {

// Any number of threads may share one.
class Interpreter {
 public:
  // The pipeline must be valid.
  Interpreter(Pipeline program, const StepSource& step_at)
      : pipeline_(std::move(program)), plan_(plan_for(pipeline_, step_at)) {}
  explicit Interpreter(const Pipeline& pipeline)
      : Interpreter(pipeline, [&](size_t i) { return pipeline.steps[i]; }) {}

  const Pipeline& program() const { return pipeline_; }

  // A batch has a column for each input, and `classes` a place for each row. A value that a header
  // field cannot have is an Error.
  void classify(const FieldBatch& batch, std::span<uint32_t> classes) const;
  void classify(const FloatBatch& batch, std::span<uint32_t> classes) const;
  void classify(const RealBatch& batch, std::span<uint32_t> classes) const;

 private:
  Pipeline pipeline_;
  Plan plan_;
};

// What the tables see of a row's value for an input.
uint64_t checked_key(const Pipeline& pipeline, VariableId input, double value);

}  // namespace offramp
