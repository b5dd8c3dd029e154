#include "train/distil.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "dataset/metrics.h"
#include "support/error.h"
#include "train/grow.h"
#include "train/random.h"

namespace offramp {
namespace {

constexpr size_t kMostLeaves = 16384;
constexpr size_t kMadeUpRows = 200'000;
constexpr size_t kMostBlendsOfRow = 64;
constexpr size_t kLeastRowsApart = 20;
constexpr size_t kForestSizes[] = {5, 15};

// One of the two values, or one between them.
float blend(float own, float other, const Feature& feature, Random& random) {
  const size_t choice = random.below(4);
  if (choice < 2) return own;
  if (choice == 2 || !feature.categories.empty() || !std::isfinite(own - other)) return other;
  const auto between = static_cast<float>(std::lerp(own, other, random.fraction()));
  return own == std::round(own) && other == std::round(other) ? std::round(between) : between;
}

// The teacher can label any row, so made-up ones show the student its borders where the data is
// thin. Each is a blend of two real rows that have the same fields present, as TCP with TCP. A real
// row weighs as much as all its blends.
void add_blends(Dataset& data, Weights& weights) {
  std::map<std::vector<bool>, std::vector<size_t>> kinds;
  size_t real_rows = 0;
  for (size_t row = 0; row < data.size(); ++row) {
    if (weights[row] == 0) continue;
    std::vector<bool> present;
    for (const float value : data.row(row)) present.push_back(value != 0);
    kinds[present].push_back(row);
    ++real_rows;
  }
  const size_t blends = std::min(kMadeUpRows / real_rows, kMostBlendsOfRow);
  if (blends == 0) return;

  Random random(0);
  for (const auto& [present, rows] : kinds) {
    for (const size_t row : rows) {
      const double weight = weights[row];
      weights[row] *= static_cast<double>(blends);
      for (size_t i = 0; i < blends; ++i) {
        const size_t other = rows[random.below(rows.size())];
        for (size_t f = 0; f < data.width(); ++f) {
          data.values.push_back(
              blend(data.row(row)[f], data.row(other)[f], data.features[f], random));
        }
        data.classes.emplace_back();
        data.counts.emplace_back();
        weights.push_back(weight);
      }
    }
  }
}

Distilled measure(const Dataset& data, std::span<const GrownTree> trees, size_t leaves,
                  const Weights& apart) {
  Distilled student{.model = to_model(data, trees, {.leaves = leaves}), .trees = trees.size()};
  for (const GrownTree& tree : trees) student.leaves += std::min(tree.leaves(), leaves);
  const std::vector<uint32_t> answers = predict_rows(student.model, data, apart);
  double differing = 0;
  for (size_t row = 0; row < data.size(); ++row) {
    differing += answers[row] != data.classes[row] ? apart[row] : 0;
  }
  student.rows_measured = static_cast<uint64_t>(total(apart));
  student.disagreement = differing / total(apart);
  return student;
}

// The first size that is good enough, or else the best.
size_t leaves_needed(const GrownTree& tree, const Dataset& data, const Weights& apart,
                     double max_disagreement) {
  const std::vector<double> agreement = accuracy_by_leaves(tree, data, apart);
  auto found =
      std::ranges::find_if(agreement, [&](double share) { return 1 - share < max_disagreement; });
  if (found == agreement.end()) found = std::ranges::max_element(agreement);
  return found - agreement.begin() + 1;
}

}  // namespace

Distilled distil(const Model& teacher, Dataset rows, double max_disagreement) {
  Weights seen = weights_of(rows, {kFit, kValidation});
  add_blends(rows, seen);
  const Weights apart = weights_of(rows, {kTest});
  if (total(apart) < kLeastRowsApart) {
    throw Error("only {} rows of the data could be kept apart to measure on; give more data",
                total(apart));
  }
  rows.labels = teacher.labels;
  rows.classes = predict_rows(teacher, rows, Weights(rows.size(), 1));

  const SortedColumns columns = sort_columns(rows, ShortFrames::kAsGiven);
  const GrownTree tree = grow_tree(rows, columns, seen, {.leaves = kMostLeaves});
  Distilled best =
      measure(rows, {&tree, 1}, leaves_needed(tree, rows, apart, max_disagreement), apart);
  if (best.disagreement <= max_disagreement) return best;

  const std::vector<GrownTree> forest =
      grow_forest(rows, columns, seen, {.leaves = kMostLeaves / 4}, std::ranges::max(kForestSizes));
  for (const size_t trees : kForestSizes) {
    for (size_t leaves = 64; leaves <= kMostLeaves / 4; leaves *= 2) {
      Distilled student = measure(rows, std::span(forest).first(trees), leaves, apart);
      if (student.disagreement <= max_disagreement) return student;
      if (student.disagreement < best.disagreement) best = std::move(student);
    }
  }
  throw Refusal(
      "the best trees still differ from the model on {:.4f} of {} rows kept apart, which is more "
      "than {}; give more data, or --max-disagreement {}",
      best.disagreement, best.rows_measured, max_disagreement,
      std::ceil(best.disagreement * 1e4) / 1e4);
}

}  // namespace offramp
