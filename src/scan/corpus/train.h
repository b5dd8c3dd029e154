#pragma once

#include <functional>

#include "scan/corpus/network.h"
#include "scan/corpus/variants.h"
#include "scan/detect/scan_model.h"

namespace offramp {

struct TrainingPlan {
  size_t variants = 1;
  bool drop_duplicates = false;
};

// The samples that the classifier learns from, with their variants.
std::vector<Sample> training_samples(const Packages& packages, const TrainingPlan& plan);

// A model that was trained without a fifth of the packages.
struct Fold {
  Packages taught;
  ScanModel model;
};

struct TrainedModels {
  ScanModel model;
  // Empty where the corpus is too small to train judges on; the shipped ones then serve, with
  // the shipped motifs.
  std::vector<Fold> folds;
};

TrainedModels train_scan_model(const Packages& packages, const TrainingPlan& plan);

// Calls `visit` with each variant and its embedding with callees, which is all that the paper's
// method sees.
using VariantVisitor = std::function<void(const Sample&, const Variant&, const Embedding&)>;
void for_each_variant(std::span<const Sample> samples, const Matrix& vocabulary,
                      const VariantVisitor& visit);

// The paper's three layers.
NetworkPlan classifier_plan(size_t steps);

}  // namespace offramp
