#include "scan/corpus/regression.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <ranges>

#include "findings/algorithms.h"

namespace offramp {
namespace {

float stored(float value) {
  return std::clamp(std::round(value / MotifModel::kStep), -127.0F, 127.0F) * MotifModel::kStep;
}

struct Lesson {
  MotifRow row;
  size_t algorithm;  // Past the known ones for "none".
  float weight;
};

void add_lessons(const CompiledPackage& package, const MotifModel& model,
                 std::vector<Lesson>& lessons) {
  constexpr double kNoneWeight = 0.14;
  const MotifRows rows(package.graph, model);
  std::map<std::string, size_t> counts;
  for (const std::string& label : package.labels) ++counts[label];
  for (FunctionId id = 0; id < package.graph.size(); ++id) {
    const std::string& label = package.labels[id];
    if (label.empty()) continue;
    // One library with 200 functions of a class teaches less than twenty with ten each.
    const double weight = label == kNone ? kNoneWeight : std::pow(counts[label], -0.75);
    lessons.push_back({rows.with_callees(id), precedence_of(label), float(weight)});
  }
}

}  // namespace

MotifModel choose_motifs(const Packages& packages) {
  // What only a few packages have is their authors' habit.
  constexpr size_t kFewestPackages = 15;
  struct Tally {
    const CompiledPackage* last = nullptr;
    size_t packages = 0;
    size_t functions = 0;
  };
  llvm::DenseMap<uint64_t, Tally> tallies;
  double functions = 0;
  for (const CompiledPackage* package : packages) {
    functions += package->graph.size();
    for (FunctionId id = 0; id < package->graph.size(); ++id) {
      for (const uint32_t motif : motifs_of(package->graph[id])) {
        Tally& tally = tallies[motif];
        tally.packages += std::exchange(tally.last, package) != package;
        ++tally.functions;
      }
    }
  }
  MotifModel model{.motifs = {0}, .rarities = {0}};
  for (const auto& [motif, tally] : tallies) {
    if (tally.packages >= kFewestPackages && motif != 0) model.motifs.push_back(motif);
  }
  std::ranges::sort(model.motifs);
  for (const uint32_t motif : std::span(model.motifs).subspan(1))
    model.rarities.push_back(
        stored(std::pow(std::log(functions / tallies[motif].functions), 0.75)));
  return model;
}

// By stochastic gradient descent, which stops long before the corpus is learnt by heart.
Eigen::MatrixXf weigh_motifs(const Packages& packages, const MotifModel& model) {
  constexpr size_t kSteps = 500'000;
  constexpr float kRate = 3;
  std::vector<Lesson> lessons;
  for (const CompiledPackage* package : packages) add_lessons(*package, model, lessons);
  const auto shares = lessons | std::views::transform(&Lesson::weight);
  std::discrete_distribution<size_t> draw(shares.begin(), shares.end());
  std::mt19937 random(
      1);  // NOLINT(bugprone-random-generator-seed): the same corpus, the same model

  Eigen::MatrixXf weights = Eigen::MatrixXf::Zero(known_algorithms().size(), model.motifs.size());
  for (size_t step = 0; step < kSteps; ++step) {
    const Lesson& lesson = lessons[draw(random)];
    Eigen::VectorXf error = likeness_of(lesson.row, weights);
    if (lesson.algorithm < known_algorithms().size()) error(lesson.algorithm) -= 1;
    error *= kRate * float(kSteps - step) / kSteps;
    for (const auto& [place, value] : lesson.row) weights.col(place) -= value * error;
  }
  return weights.unaryExpr(&stored);
}

}  // namespace offramp
