#include "classify/classifier.h"

#include <algorithm>
#include <cmath>

#include "bundle/bundle.h"
#include "circuit/reals.h"
#include "formats/model_file.h"
#include "model/unsure.h"
#include "support/error.h"

namespace offramp {
namespace {

// Trees have a way for every value. Arithmetic on NaN would silently give the first class.
bool needs_finite(const Model& model) {
  return !std::holds_alternative<Forest>(model.form) || !model.layers.empty();
}

[[noreturn]] void refuse(const Feature& feature, double value) {
  throw Error("{} is {}, which only trees can take; fill in a number", feature.name,
              std::isnan(value) ? "missing" : "infinite");
}

void check_finite(const Feature& feature, double value) {
  if (!std::isfinite(value)) refuse(feature, value);
}

void name_inputs(std::vector<Feature>& features, const LoadOptions& options, const Path& path) {
  const bool named = std::ranges::count(features, "", &Feature::name) == 0;
  name_features(features, named && options.fields_may_differ ? "" : options.fields, path);
}

Classifier load_bundle(const Path& folder, const LoadOptions& options) {
  if (options.min_confidence) {
    throw Error("{}: a bundle's confidence is in its entries; give --min-confidence to `compile`",
                folder);
  }
  std::optional<Interpreter> tables;
  read_bundle(folder, [&](PipelineReader& reader) {
    tables.emplace(reader.program().pipeline, [&](size_t i) { return reader.take_step(i); });
  });
  const Pipeline& pipeline = tables->program();
  std::vector<Feature> features;
  features.reserve(pipeline.inputs.size());
  for (const std::string& name : pipeline.inputs) features.push_back({name});

  // Only the model knows the categories of a text feature.
  std::optional<Model> model;
  if (options.with_model || pipeline.source != Source::kPacket) {
    model = read_model(folder / kModelFile);
    if (feature_names(*model) != pipeline.inputs) {
      throw Error("{}: its model and its tables have different inputs; compile it again", folder);
    }
    features = model->features;
  }
  name_inputs(features, options, folder);
  return {std::move(*tables), std::move(features), std::move(model)};
}

}  // namespace

Classifier::Classifier(Model model, std::optional<double> min_confidence)
    : features_(model.features),
      needs_finite_(needs_finite(model)),
      unsure_of_(min_confidence ? std::optional(model) : std::nullopt),
      engine_(min_confidence ? with_unsure(std::move(model), *min_confidence) : std::move(model)) {}

Classifier::Classifier(Interpreter tables, std::vector<Feature> features,
                       std::optional<Model> model)
    : features_(std::move(features)),
      needs_finite_(model && needs_finite(*model)),
      engine_(std::move(model)),
      interpreter_(std::move(tables)) {}

const std::vector<std::string>& Classifier::labels() const {
  return runs_tables() ? interpreter_->program().labels : engine_->model().labels;
}

std::optional<uint32_t> Classifier::unsure() const {
  if (runs_tables()) return interpreter_->program().unsure;
  return unsure_of_ ? std::optional<uint32_t>(labels().size() - 1) : std::nullopt;
}

template <typename Value>
void Classifier::classify_batch(const Columns<Value>& batch, std::span<uint32_t> classes) const {
  if constexpr (std::is_floating_point_v<Value>) {
    for (size_t i = 0; needs_finite_ && i < features().size(); ++i) {
      const std::span column(batch.column(i), batch.rows());
      if (all_finite(column)) continue;
      for (const Value value : column) check_finite(features_[i], value);
    }
  }
  runs_tables() ? interpreter_->classify(batch, classes) : engine_->classify(batch, classes);
}

void Classifier::classify(const FieldBatch& batch, std::span<uint32_t> classes) const {
  classify_batch(batch, classes);
}

void Classifier::classify(const FloatBatch& batch, std::span<uint32_t> classes) const {
  classify_batch(batch, classes);
}

void Classifier::classify(const RealBatch& batch, std::span<uint32_t> classes) const {
  classify_batch(batch, classes);
}

uint32_t Classifier::classify(std::span<const double> row) const {
  if (!runs_tables()) {
    for (size_t i = 0; needs_finite_ && i < row.size(); ++i) check_finite(features_[i], row[i]);
    return engine_->classify(row);
  }
  RealBatch batch(row.size(), 1);
  batch.append(row);
  uint32_t found = 0;
  classify(batch, {&found, 1});
  return found;
}

Classifier load_classifier(const Path& path, const LoadOptions& options) {
  if (is_directory(path)) return load_bundle(path, options);
  Model model = read_model(path);
  name_inputs(model.features, options, path);
  return Classifier(std::move(model), options.min_confidence);
}

}  // namespace offramp
