#include "scan/corpus/train.h"

#include <cmath>
#include <map>

#include "findings/algorithms.h"
#include "scan/corpus/regression.h"
#include "scan/corpus/vocabulary.h"
#include "scan/detect/judge.h"
#include "support/error.h"
#include "support/parallel.h"
#include "train/learners/boost.h"

namespace offramp {
namespace {

constexpr size_t kMostNone = 20'000;
constexpr size_t kClassifierSteps = 12'000;
constexpr size_t kFolds = 5;

// One library with 200 functions of a class teaches less than twenty with ten each.
class Balance {
 public:
  void count(const CompiledPackage* package, const std::string& label) {
    ++counts_[{package, label}];
  }
  double weight(const CompiledPackage* package, const std::string& label) const {
    return 1 / std::sqrt(counts_.at({package, label}));
  }

 private:
  std::map<std::pair<const CompiledPackage*, std::string>, size_t> counts_;
};

Model train_classifier(std::span<const Sample> samples, const Matrix& vocabulary,
                       const std::vector<std::string>& labels) {
  Balance balance;
  for (const Sample& sample : samples) balance.count(sample.package, sample.label());
  Examples examples{labels};
  for_each_variant(
      samples, vocabulary,
      [&](const Sample& sample, const Variant& variant, const Embedding& folded) {
        const CallGraph& graph = sample.package->graph;
        if (!is_worth_classifying(graph[sample.function])) return;
        const double weight =
            sample.label() == kNone ? 0.25 : balance.weight(sample.package, sample.label());
        examples.add(classifier_row(graph, sample.function, embed(variant.entities, vocabulary),
                                    folded, labels),
                     sample.label(), weight / sample.variants.size());
      });
  if (examples.classes.empty()) throw Error("the corpus has too few functions to learn from");
  return train_network(examples, classifier_plan(kClassifierSteps));
}

Packages outside_fold(const Packages& packages, size_t fold) {
  Packages others;
  for (size_t i = 0; i < packages.size(); ++i) {
    if (i % kFolds != fold) others.push_back(packages[i]);
  }
  return others;
}

// Many of the corpus's files were chosen for their false alarms, which would make a judge too wary.
// But a whole project does have that many callers and look-alikes of sums.
double weight_of_a_false_alarm(const Case& at_hand) {
  return known_algorithms()[at_hand.algorithm].family == Family::kValue ? 1 : 0.65;
}

// The cases that a judge learns from.
class Docket {
 public:
  void add(const CompiledPackage& package, std::span<const Case> cases) {
    // Some of these are parts that a user would accept, but none would be missed.
    constexpr double kUnsureWeight = 0.15;
    const auto is_right = [&](const Case& at_hand) {
      return package.labels[at_hand.function] == known_algorithms()[at_hand.algorithm].name;
    };
    std::map<std::pair<size_t, bool>, size_t> counts;
    for (const Case& at_hand : cases) {
      counts[{at_hand.algorithm, is_right(at_hand)}] += !package.labels[at_hand.function].empty();
    }
    for (const Case& at_hand : cases) {
      const bool is_unsure = package.is_unsure[at_hand.function];
      if (package.labels[at_hand.function].empty() && !is_unsure) continue;
      // As for the classifier, many cases from one package count for less each.
      const double alike = counts[{at_hand.algorithm, is_right(at_hand)}];
      const double weight = is_unsure           ? kUnsureWeight
                            : is_right(at_hand) ? 1
                                                : weight_of_a_false_alarm(at_hand);
      examples_.add(at_hand.traits.values, is_right(at_hand) ? "yes" : "no",
                    weight * 3 / std::sqrt(8 + alike));
    }
  }

  Judge learn() const {
    constexpr size_t kTrees = 320;
    constexpr size_t kDepth = 5;
    Dataset data{.labels = examples_.labels};
    data.features.resize(examples_.width);
    data.values.assign(examples_.rows.begin(), examples_.rows.end());
    data.classes.assign(examples_.classes.begin(), examples_.classes.end());
    return {learn_boost(data, examples_.weights, kTrees, kDepth,
                        {{"eta", "0.08"},
                         {"subsample", "0.8"},
                         {"max_bin", "32"},
                         {"colsample_bynode", "0.15"},
                         {"min_child_weight", "0.2"},
                         {"seed", "1"}}),
            train_network(examples_, {.hidden = {96, 48}, .steps = 12'000, .decay = 0.006F})};
  }

 private:
  Examples examples_{.labels = {"no", "yes"}};
};

// A judge must learn how far to trust the classifier, the motifs and the earlier judges on code
// that they have not seen. So each package is heard by those that were trained without its fold.
void train_judges(const Packages& packages, TrainedModels& training) {
  std::deque<Hearing> hearings;
  std::vector<Beliefs> beliefs;
  for (size_t i = 0; i < packages.size(); ++i) {
    const CallGraph& graph = packages[i]->graph;
    hearings.emplace_back(graph, training.folds[i % kFolds].model);
    beliefs.push_back(hearings.back().by_clues());
  }
  for (size_t turn = 0; turn < training.model.judges.size(); ++turn) {
    std::vector<std::vector<Case>> cases(packages.size());
    parallel_for(packages.size(), [&](size_t i) { cases[i] = hearings[i].cases(beliefs[i]); });
    parallel_for(kFolds + 1, [&](size_t fold) {
      Docket docket;
      for (size_t i = 0; i < packages.size(); ++i) {
        if (i % kFolds != fold) docket.add(*packages[i], cases[i]);
      }
      ScanModel& model = fold < kFolds ? training.folds[fold].model : training.model;
      model.judges[turn] = docket.learn();
      for (size_t i = fold; fold < kFolds && i < packages.size(); i += kFolds)
        beliefs[i] = hearings[i].reconsider(beliefs[i], model.judges[turn]);
    });
  }
}

bool has_every_class(const Packages& packages) {
  const std::vector<std::string> labels = labels_of(packages);
  return std::ranges::all_of(known_algorithms(), [&](const Algorithm& algorithm) {
    return std::ranges::count(labels, algorithm.name) > 0;
  });
}

}  // namespace

NetworkPlan classifier_plan(size_t steps) { return {.hidden = {96, 48}, .steps = steps}; }

void for_each_variant(std::span<const Sample> samples, const Matrix& vocabulary,
                      const VariantVisitor& visit) {
  const CompiledPackage* package = nullptr;
  std::vector<Embedding> folded;
  for (const Sample& sample : samples) {
    if (std::exchange(package, sample.package) != sample.package)
      folded = embed_with_callees(package->graph, vocabulary);
    for (const Variant& variant : sample.variants)
      visit(sample, variant, embed_with_callees(sample, variant, folded, vocabulary));
  }
}

std::vector<Sample> training_samples(const Packages& packages, const TrainingPlan& plan) {
  std::vector<Sample> samples = samples_of(packages, kMostNone);
  expand(samples, plan.variants);
  if (plan.drop_duplicates) std::ranges::for_each(samples, drop_duplicates);
  return samples;
}

TrainedModels train_scan_model(const Packages& packages, const TrainingPlan& plan) {
  const std::vector<Sample> samples = training_samples(packages, plan);
  if (samples.empty()) throw Error("the corpus has no function to learn from");
  const std::vector<std::string> labels = labels_of(packages);
  TrainedModels training{{train_vocabulary(packages)}};
  ScanModel& model = training.model;
  model.classifier = train_classifier(samples, model.vocabulary, labels);
  if (packages.size() < kFolds || !has_every_class(packages)) {
    ScanModel shipped = read_scan_model(shipped_model_folder());
    model.motifs = std::move(shipped.motifs);
    model.judges = std::move(shipped.judges);
    return training;
  }
  model.motifs = choose_motifs(packages);
  model.motifs.weights = weigh_motifs(packages, model.motifs);

  training.folds.resize(kFolds);
  parallel_for(kFolds, [&](size_t number) {
    Fold& fold = training.folds[number] = {outside_fold(packages, number), model};
    std::vector<Sample> taught;
    std::ranges::copy_if(samples, std::back_inserter(taught), [&](const Sample& sample) {
      return std::ranges::count(fold.taught, sample.package) > 0;
    });
    fold.model.classifier = train_classifier(taught, model.vocabulary, labels);
    fold.model.motifs.weights = weigh_motifs(fold.taught, model.motifs);
  });
  train_judges(packages, training);
  return training;
}

}  // namespace offramp
