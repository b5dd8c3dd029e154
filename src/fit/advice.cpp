#include "fit/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace offramp {
namespace {

constexpr size_t kMostPasses = 3;

// The most of a forest's first trees that fit. Doubling keeps the trials small.
size_t trees_that_fit(const Model& model, const Device& device, const FitOptions& options) {
  const auto& trees = std::get<Forest>(model.form).trees;
  const auto fit_with = [&](size_t count) {
    Model smaller = model;
    std::get<Forest>(smaller.form).trees.resize(count);
    return fit(smaller, device, options).placement.fits();
  };
  size_t fitting = 0;
  size_t failing = trees.size();
  while (fitting + 1 < failing) {
    const size_t count = std::min(2 * fitting + 1, (fitting + failing) / 2);
    (fit_with(count) ? fitting : failing) = count;
  }
  return fitting;
}

}  // namespace

std::vector<std::string> what_would_fit(const Model& model, const Device& device,
                                        const FitOptions& options, const CanRun& can_run) {
  std::vector<std::string> advice;
  const auto attempt = [&](const std::string& change, const Device& on, const FitOptions& with) {
    const auto [pipeline, placement] = fit(model, on, with);
    if (!placement.fits() || !can_run(on, pipeline)) return false;
    advice.push_back(fmt::format("{} fits, in {} stages", change, placement.stages.size()));
    return true;
  };
  FitOptions changed = options;
  if (std::exchange(changed.map.match, std::nullopt))
    attempt("leaving out --match", device, changed);
  changed = options;
  if (std::exchange(changed.updates, false)) attempt("--no-updates", device, changed);
  changed = options;
  while (device.stages != kUnlimited && ++changed.passes <= kMostPasses) {
    if (attempt(fmt::format("--passes {0}, at 1/{0} of the throughput,", changed.passes), device,
                changed))
      break;
  }
  for (const std::string& name : device_names()) {
    const Device other = load_device(name);
    if (name != device.name && other.stages != kUnlimited)
      attempt("--target " + name, other, options);
  }
  if (std::holds_alternative<Forest>(model.form)) {
    if (const size_t trees = trees_that_fit(model, device, options); trees > 0) {
      advice.push_back(fmt::format("{} of its trees fit", trees));
    }
  }
  advice.push_back(
      fmt::format("`offramp train --fit {}` finds the most accurate model that fits", device.name));
  return advice;
}

}  // namespace offramp
