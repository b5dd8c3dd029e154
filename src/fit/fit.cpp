#include "fit/fit.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "pipeline/adder_tree.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr size_t kMostLanes = 8;
// Of a stage's ternary key, the share that a subtree's questions may take before headroom and the
// rounding of each feature's code to bytes.
constexpr double kCodeShares[] = {0.75, 0.6, 0.4, 0.2};

bool has_stages(const Device& device) { return device.stages != kUnlimited; }

std::vector<MapOptions> layouts(const Model& model, const Device& device,
                                const FitOptions& options) {
  MapOptions base = options.map;
  base.hitless = options.updates && device.hitless;
  // On a chip a range takes more rows than its prefixes do.
  base.style.ranges = device.has(Match::kRange) && !device.tcam_block;
  base.style.most_entries = device.entries_per_table >> (base.hitless ? 1 : 0);
  if (has_stages(device)) {
    base.style.exact_up_to = base.style.digit_bits = 8;
    base.style.code_per_feature = true;
    base.style.headroom = 1.15;
  }
  if (!options.updates) base.style.headroom = 1;
  if (!has_stages(device)) return {base};

  std::vector<MapOptions> all;
  if (std::holds_alternative<Forest>(model.form)) {
    const auto key_bits =
        8 * static_cast<double>(std::min<size_t>(device.per_stage[kTernaryKeyBytes], 256));
    for (const double share : kCodeShares) {
      all.push_back(base);
      all.back().style.widest_code = static_cast<int>(share * key_bits);
    }
  } else {
    all.push_back(base);
    all.back().style.score_bits = 32;
    if (why_no_exact_tables(model, all.back())) all.back() = base;
  }
  return all;
}

// Lower is better: fitting, in few passes and stages; or else missing by little.
auto cost(const Fit& fit) {
  double missing = 0;
  for (const auto& [resource, needed, available] : fit.placement.shortfalls) {
    missing = std::max(
        missing, static_cast<double>(needed) / static_cast<double>(std::max<size_t>(available, 1)));
  }
  return std::tuple(missing, fit.pipeline.pass_starts.size(), fit.placement.stages.size(),
                    fit.placement.total(kTcamBlocks));
}

// Steps that a pass can start with: not the start table, and not within the decision.
size_t last_boundary(const Pipeline& pipeline) {
  const auto decision = std::ranges::find_if(pipeline.steps, [](const Step& step) {
    return std::holds_alternative<Vote>(step) || std::holds_alternative<Highest>(step);
  });
  return std::min<size_t>(decision - pipeline.steps.begin(), pipeline.steps.size() - 1);
}

// Splits the steps evenly, then moves each boundary to where it fits in the fewest stages.
void split(Pipeline& pipeline, const Device& device, size_t passes) {
  const size_t last = last_boundary(pipeline);
  auto& starts = pipeline.pass_starts;
  starts.clear();
  for (size_t pass = 1; pass < passes; ++pass) starts.push_back(1 + last * pass / passes);
  starts.erase(std::ranges::unique(starts).begin(), starts.end());
  std::erase_if(starts, [&](size_t start) { return start > last; });

  for (size_t i = 0; i < starts.size() && has_stages(device); ++i) {
    const size_t end = i + 1 < starts.size() ? starts[i + 1] : last + 1;
    std::tuple best(true, SIZE_MAX, starts[i]);
    for (starts[i] = i == 0 ? 1 : starts[i - 1] + 1; starts[i] < end; starts[i] += 1 + last / 64) {
      const Placement placement = place(pipeline, device);
      best = std::min(best, std::tuple(!placement.fits(), placement.stages.size(), starts[i]));
    }
    starts[i] = std::get<2>(best);
  }
}

class Best {
 public:
  explicit Best(const Device& device) : device_(device) {}

  void consider(Pipeline pipeline) {
    Fit fit{std::move(pipeline)};
    fit.placement = place(fit.pipeline, device_);
    if (!best_ || cost(fit) < cost(*best_)) best_ = std::move(fit);
  }

  // No other layout will close a gap of several times the device.
  bool is_hopeless() const { return best_ && std::get<0>(cost(*best_)) > 8; }
  bool fits() const { return best_ && best_->placement.fits(); }
  Fit take() { return std::move(*best_); }

 private:
  const Device& device_;
  std::optional<Fit> best_;
};

}  // namespace

Fit fit(const Model& model, const Device& device, const FitOptions& options) {
  if (options.passes == 0) throw Error("--passes must be at least 1");
  Best best(device);
  if (!has_stages(device)) {
    Pipeline pipeline = map_model(model, layouts(model, device, options).front());
    split(pipeline, device, options.passes);
    best.consider(std::move(pipeline));
    return best.take();
  }

  for (size_t passes = 1; passes <= options.passes && !best.fits(); ++passes) {
    size_t steps_before = 0;
    for (const MapOptions& layout : layouts(model, device, options)) {
      if (best.is_hopeless()) break;
      const Pipeline mapped = map_model(model, layout);
      // A narrower limit that cuts no more trees gives the same again.
      if (std::exchange(steps_before, mapped.steps.size()) == mapped.steps.size()) continue;
      for (size_t lanes = 1; lanes <= (gives_class_directly(mapped) ? 1 : kMostLanes); ++lanes) {
        Pipeline pipeline = mapped;
        if (lanes > 1) spread_sums(pipeline, lanes);
        split(pipeline, device, passes);
        best.consider(std::move(pipeline));
        if (mapped.variables.size() > device.metadata_bits / 8) break;
      }
    }
  }
  return best.take();
}

Fit fit_like(const Model& model, const Pipeline& like, const Device& device,
             const FitOptions& options) {
  const std::vector<MapOptions> all = layouts(model, device, options);
  for (size_t i = 0;; ++i) {
    try {
      Fit fit{map_model_like(model, like, all[i])};
      fit.placement = place(fit.pipeline, device);
      return fit;
    } catch (const Refusal&) {
      if (i + 1 == all.size()) throw;
    }
  }
}

}  // namespace offramp
