#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "dataset/rows.h"
#include "engine/engine.h"
#include "interpreter/interpreter.h"

namespace offramp {

// A model on the engine, or a bundle on the interpreter. Threads may share one.
class Classifier {
 public:
  // With a confidence, the model gets a class "unsure".
  explicit Classifier(Model model, std::optional<double> min_confidence = {});
  Classifier(Interpreter tables, std::vector<Feature> features, std::optional<Model> model);

  // The model as it was given. A bundle has these two only if it was loaded with its model.
  const Model& model() const { return unsure_of_ ? *unsure_of_ : engine().model(); }
  const Engine& engine() const { return engine_.value(); }
  bool runs_tables() const { return interpreter_.has_value(); }

  const std::vector<Feature>& features() const { return features_; }
  const std::vector<std::string>& labels() const;
  std::optional<uint32_t> unsure() const;

  // The batch starts with a column for each feature. A value that cannot be classified is an Error.
  void classify(const FieldBatch& batch, std::span<uint32_t> classes) const;
  void classify(const FloatBatch& batch, std::span<uint32_t> classes) const;
  void classify(const RealBatch& batch, std::span<uint32_t> classes) const;
  uint32_t classify(std::span<const double> row) const;

 private:
  template <typename Value>
  void classify_batch(const Columns<Value>& batch, std::span<uint32_t> classes) const;

  std::vector<Feature> features_;
  bool needs_finite_ = false;
  std::optional<Model> unsure_of_;  // What the engine's model was before it got that class.
  std::optional<Engine> engine_;
  std::optional<Interpreter> interpreter_;
};

struct LoadOptions {
  std::string_view fields;         // As for `name_features`.
  bool fields_may_differ = false;  // They may be meant for another model, if this has its own.
  std::optional<double> min_confidence;
  bool with_model = false;  // Whether a bundle's model is wanted beside its tables.
};

// A model file, or a bundle's folder.
Classifier load_classifier(const Path& path, const LoadOptions& options);

}  // namespace offramp
