#include "scan/corpus/vocabulary.h"

#include <llvm/IR/Module.h>

#include <Eigen/Core>
#include <random>

#include "scan/evidence/entities.h"

namespace offramp {
namespace {

constexpr int kDimensions = 48;
constexpr int kSteps = 400'000;
constexpr double kMargin = 1;
constexpr double kFirstRate = 0.02;

using Vectors = Eigen::Matrix<double, Eigen::Dynamic, kDimensions, Eigen::RowMajor>;
using Vector = Eigen::Matrix<double, 1, kDimensions>;

std::map<Triplet, uint64_t> triplets_of(const Packages& packages) {
  std::map<Triplet, uint64_t> counts;
  for (const CompiledPackage* package : packages) {
    for (size_t unit = 0; unit < package->project.units().size(); ++unit) {
      llvm::LLVMContext context;
      const std::unique_ptr<llvm::Module> module = package->project.load(unit, context);
      for (const llvm::Function& function : *module) count_triplets(function, counts);
    }
  }
  return counts;
}

Vectors random_directions(size_t count, std::mt19937& random) {
  std::normal_distribution normal;
  return Vectors(Vectors::NullaryExpr(count, kDimensions, [&] { return normal(random); }))
      .rowwise()
      .normalized();
}

}  // namespace

Matrix train_vocabulary(const Packages& packages) {
  std::vector<Triplet> triplets;
  std::vector<double> weights;
  for (const auto& [triplet, count] : triplets_of(packages)) {
    triplets.push_back(triplet);
    weights.push_back(std::sqrt(count));  // Else loads and branches would drown the rest.
  }
  std::mt19937 random(
      1);  // NOLINT(bugprone-random-generator-seed): the same corpus, the same model
  std::discrete_distribution<size_t> draw(weights.begin(), weights.end());
  Vectors points = random_directions(entities().size(), random);
  Vectors relations = random_directions(kRelationCount, random);

  const auto gap = [&](const Triplet& triplet) -> Vector {
    return points.row(triplet.head) + relations.row(triplet.relation) - points.row(triplet.tail);
  };
  const auto narrow = [&](const Triplet& triplet, const Vector& step) {
    relations.row(triplet.relation) -= step;
    (points.row(triplet.head) -= step).normalize();
    (points.row(triplet.tail) += step).normalize();
  };
  for (int step = 0; step < kSteps; ++step) {
    const Triplet truth = triplets[draw(random)];
    Triplet falsehood = truth;
    (random() % 2 == 0 ? falsehood.head : falsehood.tail) = random() % entities().size();
    const Vector true_gap = gap(truth);
    const Vector false_gap = gap(falsehood);
    if (true_gap.norm() + kMargin <= false_gap.norm()) continue;
    const double rate = kFirstRate * (kSteps - step) / kSteps;
    narrow(truth, rate * true_gap.normalized());
    narrow(falsehood, -rate * false_gap.normalized());
  }
  return {entities().size(), kDimensions, {points.data(), points.data() + points.size()}};
}

}  // namespace offramp
