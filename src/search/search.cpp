#include "search/search.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <tuple>

#include "search/field_sets.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/progress.h"
#include "train/learners/learn.h"

namespace offramp {
namespace {

constexpr size_t kMostLeaves = 8192;  // In all of a model's trees.
constexpr size_t kMostBoostedTrees = 64;
constexpr size_t kMostListed = 8;
constexpr std::optional<size_t> kThresholds[] = {std::nullopt, 256, 64};
constexpr size_t kForestSizes[] = {3, 6, 12};
constexpr size_t kBoostRounds[] = {4, 8, 16, 32};

// The data with one set of fields.
struct Subset {
  std::vector<size_t> columns;
  Dataset data;
  SortedColumns sorted;
  Weights learn_from;
  Weights judge_on;
};

// With other data for the test, all three parts are free to use.
std::pair<Weights, Weights> validation_split(const Dataset& data, bool has_other_test) {
  if (has_other_test) return {weights_of(data, {kFit, kValidation}), weights_of(data, {kTest})};
  return {weights_of(data, {kFit}), weights_of(data, {kValidation})};
}

std::vector<Subset> prepare_subsets(const Course& course) {
  const auto [learn_from, judge_on] = validation_split(course.data, course.other.has_value());
  if (total(judge_on) == 0) {
    throw Error(
        "--fit needs data to choose on, apart from the test: give each class one long "
        "capture or at least three, or add --test");
  }
  std::vector<Subset> subsets;
  for (const std::vector<size_t>& columns : field_sets(course.data, learn_from, judge_on)) {
    Subset& subset = subsets.emplace_back(Subset{columns, with_columns(course.data, columns)});
    subset.sorted = sort_columns(subset.data, ShortFrames::kPadded);
    std::tie(subset.learn_from, subset.judge_on) =
        validation_split(subset.data, course.other.has_value());
  }
  return subsets;
}

// Recipes of one kind. Those for trees and forests stand for all numbers of leaves.
std::vector<Recipe> recipes_of(Kind kind, const Dataset& data, const Bounds& bounds) {
  const auto counts = [&](std::span<const size_t> usual) {
    return bounds.trees ? std::vector{*bounds.trees} : std::vector(usual.begin(), usual.end());
  };
  std::vector<Recipe> recipes;
  if (is_grown(kind)) {
    for (const size_t trees : kind == Kind::kTree ? std::vector<size_t>{1} : counts(kForestSizes)) {
      for (const std::optional<size_t> thresholds : kThresholds) {
        const TreeSize size{bounds.depth.value_or(TreeSize().depth),
                            std::max<size_t>(kMostLeaves / trees, 2)};
        recipes.push_back({kind, size, trees, thresholds});
      }
    }
  } else if (kind == Kind::kBoost) {
    const size_t trees_a_round = data.labels.size() == 2 ? 1 : data.labels.size();
    for (const size_t rounds : counts(kBoostRounds)) {
      const bool is_asked_for = bounds.kind == kind && recipes.empty();
      if (rounds * trees_a_round > kMostBoostedTrees && !is_asked_for) break;
      recipes.push_back(
          {kind, {.depth = bounds.depth.value_or(default_recipe(kind).size.depth)}, rounds});
    }
  } else if (std::ranges::all_of(data.values, [](float x) { return std::isfinite(x); })) {
    recipes.push_back({kind});
  }
  return recipes;
}

struct Outcome {
  size_t tried = 0;
  std::vector<Trial> laid_out;
};

// Goes up through a recipe's sizes until one no longer fits.
Outcome climb(const Subset& subset, Recipe recipe, const Device& device, double to_beat) {
  Outcome outcome;
  if (recipe.trees > 1) {
    // With many classes a device may have no room for the sums, however small the trees.
    const Recipe stumps{recipe.kind, {.depth = 1}, recipe.trees};
    Footprint least = footprint_of(learn(subset.data, stumps, subset.learn_from), device);
    if (!least.fits()) return {1, {{stumps, subset.columns, 0, std::move(least)}}};
  }
  // False once a model that is the best so far does not fit.
  const auto may_go_on = [&](const Model& model) {
    ++outcome.tried;
    const double score = accuracy(confusion_of(model, subset.data, subset.judge_on));
    if (score <= to_beat) return true;
    to_beat = score;
    outcome.laid_out.push_back({recipe, subset.columns, score, footprint_of(model, device)});
    return outcome.laid_out.back().footprint.fits();
  };
  if (!is_grown(recipe.kind)) {
    may_go_on(learn(subset.data, recipe, subset.learn_from));
    return outcome;
  }
  const std::vector<GrownTree> trees = grow(subset.data, subset.sorted, recipe, subset.learn_from);
  const size_t most = std::ranges::max_element(trees, {}, &GrownTree::leaves)->leaves();
  for (size_t leaves = 2;; leaves += std::bit_floor(leaves) / 2) {
    recipe.size.leaves = leaves;
    // So small a model cannot reach the limit on thresholds, and the recipe with none covers it.
    if (recipe.thresholds >= leaves * trees.size() && leaves < most) continue;
    if (!may_go_on(to_model(subset.data, trees, recipe.size)) || leaves >= most) return outcome;
  }
}

double best_accuracy(std::span<const Trial> trials) {
  double best = -1;
  for (const Trial& trial : trials) {
    if (trial.footprint.fits()) best = std::max(best, trial.accuracy);
  }
  return best;
}

// Kind after kind, the cheapest first, so that a costlier one must beat them.
Outcome try_all(std::span<const Subset> subsets, const Device& device, const Bounds& bounds) {
  Outcome all;
  for (size_t number = 0; number < kKindNames.size(); ++number) {
    const auto kind = static_cast<Kind>(number);
    if (bounds.kind.value_or(kind) != kind) continue;
    std::vector<std::pair<const Subset*, Recipe>> work;
    for (const Subset& subset : subsets) {
      for (const Recipe& recipe : recipes_of(kind, subset.data, bounds)) {
        work.emplace_back(&subset, recipe);
      }
    }
    const double to_beat = best_accuracy(all.laid_out);
    std::vector<Outcome> outcomes(work.size());
    std::atomic<size_t> done = 0;
    parallel_for(work.size(), [&](size_t i) {
      outcomes[i] = climb(*work[i].first, work[i].second, device, to_beat);
      progress(fmt::format("Trying {}", kKindNames[number]), ++done, work.size());
    });
    for (Outcome& outcome : outcomes) {
      all.tried += outcome.tried;
      std::ranges::move(outcome.laid_out, std::back_inserter(all.laid_out));
    }
  }
  return all;
}

// `trials` fit, and the first is the chosen one.
std::vector<Trial> worth_having(std::span<const Trial> trials) {
  std::vector<Trial> list = {trials.front()};
  for (const Trial& trial : trials) {
    const Trial& last = list.back();
    const bool is_cheaper = trial.footprint.stages < last.footprint.stages ||
                            (trial.footprint.stages == last.footprint.stages &&
                             2 * trial.footprint.entries <= last.footprint.entries);
    if (is_cheaper && list.size() < kMostListed) list.push_back(trial);
  }
  std::ranges::reverse(list);
  return list;
}

Course with_fields(const Course& course, std::span<const size_t> columns) {
  Course narrow{.data = with_columns(course.data, columns)};
  if (course.other) narrow.other = with_columns(*course.other, columns);
  return narrow;
}

}  // namespace

Result search_for(const Course& course, const Device& device, const Bounds& bounds) {
  require_exam(course);
  auto [tried, trials] = try_all(prepare_subsets(course), device, bounds);
  const auto smallest = std::ranges::min_element(
      trials, {}, [](const Trial& trial) { return trial.footprint.stages; });
  std::string shortfall =
      smallest == trials.end() ? "data with no missing values" : smallest->footprint.shortfall;

  std::erase_if(trials, [](const Trial& trial) { return !trial.footprint.fits(); });
  std::ranges::stable_sort(trials, {}, [](const Trial& trial) {
    return std::tuple(-trial.accuracy, trial.footprint.stages, trial.footprint.entries);
  });
  // Learning from all the data can make a model larger. Then the next best has its turn.
  for (std::span<const Trial> rest = trials; !rest.empty(); rest = rest.subspan(1)) {
    Course narrow = with_fields(course, rest[0].columns);
    const Footprint footprint =
        footprint_of(learn(narrow.data, rest[0].recipe, all_weights(narrow.data)), device);
    shortfall = footprint.shortfall;
    if (!footprint.fits()) continue;
    Training training = train(narrow, rest[0].recipe);
    return {std::move(narrow), std::move(training),
            Search{device, tried, worth_having(rest), footprint}};
  }
  throw Refusal("none of the {} models tried fits {}; the smallest needs {}", tried, device.name,
                shortfall);
}

}  // namespace offramp
