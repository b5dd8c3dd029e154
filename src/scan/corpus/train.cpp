#include "scan/corpus/train.h"

#include <cmath>
#include <map>

#include "scan/corpus/vocabulary.h"
#include "scan/detect/detect.h"
#include "support/error.h"
#include "support/parallel.h"

namespace offramp {
namespace {

constexpr size_t kMostNone = 20'000;
constexpr size_t kClassifierSteps = 4000;
constexpr size_t kFolds = 4;
const NetworkPlan kJudgePlan = {.steps = 12'000, .rate = 0.1F, .decay = 2e-4F};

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

// The judges must learn how far to trust the classifier on code that it has not seen, so each
// package's opinions come from a classifier that was trained without it.
std::vector<std::vector<Opinion>> unseen_opinions(const Packages& packages,
                                                  std::span<const Sample> samples,
                                                  const ScanModel& model) {
  std::vector<std::vector<Opinion>> opinions(packages.size());
  const auto fold_of = [&](const CompiledPackage* package) {
    return size_t(std::ranges::find(packages, package) - packages.begin()) % kFolds;
  };
  parallel_for(std::min(kFolds, packages.size()), [&](size_t fold) {
    std::vector<Sample> others;
    std::ranges::copy_if(samples, std::back_inserter(others),
                         [&](const Sample& sample) { return fold_of(sample.package) != fold; });
    ScanModel partial = model;
    if (!others.empty())
      partial.classifier = train_classifier(others, model.vocabulary, model.classifier.labels);
    for (size_t i = fold; i < packages.size(); i += kFolds)
      opinions[i] = classify(packages[i]->graph, partial);
  });
  return opinions;
}

// Detection is run with the labels as its judge, and each case that it brings is an example.
void gather_cases(const CompiledPackage& package, std::span<const Opinion> opinions,
                  std::array<Examples, 3>& examples) {
  using Key = std::tuple<FunctionId, Role, std::string>;
  std::map<Key, std::vector<double>> rows;
  detect(package.graph, opinions, [&](const Case& at_hand, std::span<const double> row) {
    constexpr double kSure = 0.9;
    const std::string& label = package.labels[at_hand.function];
    if (label.empty())
      return at_hand.proposal.role == Role::kCore && at_hand.support >= kFair ? kSure : 0;
    rows[{at_hand.function, at_hand.proposal.role, at_hand.proposal.algorithm}].assign(row.begin(),
                                                                                       row.end());
    return label == at_hand.proposal.algorithm ? kSure : 0;
  });
  std::map<std::pair<Role, std::string>, size_t> counts;
  for (const auto& [key, row] : rows) ++counts[{get<Role>(key), get<std::string>(key)}];
  for (const auto& [key, row] : rows) {
    const auto& [id, role, algorithm] = key;
    examples[size_t(role)].add(row, package.labels[id] == algorithm ? "yes" : "no",
                               1 / std::sqrt(counts[{role, algorithm}]));
  }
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

ScanModel train_scan_model(const Packages& packages, const TrainingPlan& plan) {
  const std::vector<Sample> samples = training_samples(packages, plan);
  if (samples.empty()) throw Error("the corpus has no function to learn from");
  ScanModel model{train_vocabulary(packages)};
  model.classifier = train_classifier(samples, model.vocabulary, labels_of(packages));

  const std::vector<std::vector<Opinion>> opinions = unseen_opinions(packages, samples, model);
  std::array<Examples, 3> cases;
  cases.fill({.labels = {"no", "yes"}});
  for (size_t i = 0; i < packages.size(); ++i) gather_cases(*packages[i], opinions[i], cases);
  for (size_t role = 0; role < cases.size(); ++role) {
    // A small corpus may bring no case of some role; the shipped judges know no class, so they
    // serve.
    const bool has_both = std::ranges::count(cases[role].classes, 0) > 0 &&
                          std::ranges::count(cases[role].classes, 1) > 0;
    model.judges[role] = has_both ? train_network(cases[role], kJudgePlan)
                                  : read_scan_model(shipped_model_folder()).judges[role];
  }
  return model;
}

}  // namespace offramp
